# frozen_string_literal: true

require_relative "error"
require_relative "programs"

module Rrtrace
  # The `rrtrace` command. It only dispatches, and then becomes the program that does the work.
  module CLI
    CORE_COMMANDS = %w[report explain diff raises callers defines assigns dump export].freeze

    autoload :Attach, "#{__dir__}/cli/attach"
    autoload :Doctor, "#{__dir__}/cli/doctor"
    autoload :Flags, "#{__dir__}/cli/flags"
    autoload :Trace, "#{__dir__}/cli/trace"

    class << self
      # Returns the exit status, unless the process is replaced.
      def run(argv)
        case argv.first
        when *CORE_COMMANDS then exec(Programs::CORE, *argv)
        when "view" then view(argv)
        when "attach" then Attach.run(argv.drop(1))
        when "doctor" then Doctor.run(argv.drop(1))
        else Trace.run(argv)
        end
      rescue Error, SystemCallError => error
        require_relative "extension"
        Native.say(error.message)
        error.is_a?(UsageError) ? 2 : 1
      end

      private

      def view(argv)
        missing = Programs.visualizer_missing
        raise Error, "cannot draw the trace: #{missing}" if missing

        exec(Programs::VISUALIZER, *argv)
      end
    end
  end
end
