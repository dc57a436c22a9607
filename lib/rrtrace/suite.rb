# frozen_string_literal: true

require_relative "../rrtrace"

module Rrtrace
  # A run of tests as one trace, with a unit for each test. It streams to a file, so that forked workers join it.
  module Suite
    # Without calls, nothing is rewritten or hooked, so coverage tools and the JIT work as they do untraced.
    EVENTS = (AlwaysOn::EVENTS - [:calls]).freeze

    @output = nil

    class << self
      # A trace that is running already gets the units, and is left to whoever started it.
      def start
        @root = "#{File.absolute_path(".")}/"
        return if Rrtrace.started? || AlwaysOn.switch == false

        Native.make_folder("#{@root}tmp")
        # The parallel_tests gem numbers its processes.
        output = "tmp/tests#{ENV["TEST_ENV_NUMBER"].to_s[/\A\d*/]}.rrtrace"
        # bin/ is at the bottom of every stack, and would be the nearest line to all that happens in gems.
        Rrtrace.start(output:, engine: :hooks, events: EVENTS, except: "bin/**")
        @output = output
        @pid = Native.pid
      rescue Error => error
        Native.say("the tests are not traced: #{error.message}")
      end

      # `describe` gives the test's name, file and line.
      def run(describe, &block)
        return yield unless Native.recording?

        unit, args = Native.untraced do
          watch_libraries
          name, file, line = describe.call
          file = file.to_s.delete_prefix(@root).delete_prefix("./")
          [Unit.new(:test, name, file, AlwaysOn.saver, AlwaysOn.saver&.slower_than), {file:, line:}]
        end
        unit.run(args, &block)
      end

      # Stops the trace, and gives the text that ends the run, or nil.
      def finish
        output = @output
        return unless output && @pid == Native.pid

        @output = nil
        Rrtrace.stop
        Native.suite_summary("#{@root}#{output}")&.then { |text| "\n#{text}\nFor more: rrtrace why #{output}\n" }
      end

      private

      # The application may load after this file has.
      def watch_libraries
        Libraries.attach unless Libraries.attached?
        Notifications.subscribe(all: false) if defined?(::ActiveSupport::Notifications) # steep:ignore UnknownConstant
      end
    end
  end
end
