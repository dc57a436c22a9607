# frozen_string_literal: true

require_relative "error"

# RubyGems may install the extension beside this file or in a folder of its own on the load path.
native = "native/#{RUBY_VERSION.split(".").first(2).join(".")}/rrtrace"
# File is not asked which, since a test suite may have replaced it.
if $LOAD_PATH.resolve_feature_path("#{__dir__}/#{native}")
  require_relative native
else
  require "rrtrace/#{native}"
end

Rrtrace::Native.home = __dir__
