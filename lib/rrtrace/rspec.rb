# frozen_string_literal: true

require "rspec/core"
require_relative "suite"

module Rrtrace
  # Makes each example a unit, with the hooks that run for it.
  module RSpec
    # As a message, the summary suits every formatter, those for programs too.
    class Listener
      def initialize(reporter) = @reporter = reporter

      def dump_summary(_notification) = Suite.finish&.then { |text| @reporter.message(text) }
    end

    def run(...)
      Suite.run(-> { [full_description, metadata[:rerun_file_path], metadata[:line_number]] }) { super(...) }
    end
  end
end

# steep:ignore:start
RSpec::Core::Example.prepend(Rrtrace::RSpec)
RSpec.configure do |config|
  config.backtrace_exclusion_patterns << /\A#{Regexp.escape(__dir__)}\//
  config.before(:suite) { config.reporter.register_listener(Rrtrace::RSpec::Listener.new(config.reporter), :dump_summary) }
end
# steep:ignore:end
Rrtrace::Suite.start
