# frozen_string_literal: true

# The `gem` command for the Ruby in RRTRACE_TARGET_RUBY. Wine cannot wait for this machine's make and compiler, so
# RubyGems and the extconf.rb files run on this machine's Ruby, which passes for that one.
ruby = ENV["RRTRACE_HOST_RUBY"] ||= RbConfig.ruby
destinations = RbConfig::CONFIG.slice("sitearchdir", "sitelibdir") # RubyGems has set them for an extconf.rb
require "rubygems/gem_runner"
require_relative "../../../rakelib/support/target_ruby"

if $PROGRAM_NAME == __FILE__
  ENV["RUBYOPT"] = "-r#{__FILE__}"
  Gem.instance_variable_set(:@ruby, ruby)
  Gem::GemRunner.new.run(ARGV)
else
  [RbConfig::CONFIG, RbConfig::MAKEFILE_CONFIG].each { |config| config.merge!(destinations) }
end
