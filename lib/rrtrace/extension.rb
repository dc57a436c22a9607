# frozen_string_literal: true

require_relative "error"

# RubyGems may install the extension beside this file or in a folder of its own on the load path.
native = "native/#{RUBY_VERSION.split(".").first(2).join(".")}/rrtrace"
if File.directory?(File.dirname("#{__dir__}/#{native}"))
  require_relative native
else
  require "rrtrace/#{native}"
end

Rrtrace::Native.home = __dir__
