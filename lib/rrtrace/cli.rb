# frozen_string_literal: true

require_relative "error"
require_relative "programs"

module Rrtrace
  # The `rrtrace` command. It only dispatches, and then becomes the program that does the work.
  module CLI
    CORE_COMMANDS = %w[why report explain memory diff raises callers defines assigns dump export].freeze
    COMMANDS = ["attach", "stacks", "view", *CORE_COMMANDS, "send", "doctor"].freeze
    HELP_FLAGS = %w[-h --help].freeze

    # Whatever meets a help flag raises this, and the command's help is printed.
    class HelpWanted < StandardError; end

    autoload :Attach, "#{__dir__}/cli/attach"
    autoload :Doctor, "#{__dir__}/cli/doctor"
    autoload :Flags, "#{__dir__}/cli/flags"
    autoload :Help, "#{__dir__}/cli/help"
    autoload :Stacks, "#{__dir__}/cli/stacks"
    autoload :Sending, "#{__dir__}/cli/sending"
    autoload :Trace, "#{__dir__}/cli/trace"

    class << self
      # Returns the exit status, unless the process is replaced.
      def run(argv)
        $stdout.sync = true
        dispatch(argv)
      rescue Errno::EPIPE
        0
      rescue Interrupt
        raise SignalException, "INT" # ends by the signal, without a backtrace
      rescue Error, SystemCallError => error
        say(error.message)
        error.is_a?(UsageError) ? 2 : 1
      end

      def say(text)
        require_relative "extension"
        Native.say(text)
      rescue LoadError
        warn "rrtrace: #{text.dump[1..-2]}"
      end

      # "; did you mean ...?" if `word` is close to one of `known`.
      def suggestion(word, known, prefix: "")
        require "did_you_mean/spell_checker"
        DidYouMean::SpellChecker.new(dictionary: known).correct(word.scrub[0, 64].to_s).first&.then { |near| "; did you mean #{prefix}#{near}?" }
      rescue LoadError
        nil
      end

      private

      def dispatch(argv)
        case argv.first
        when nil then usage
        when "help" then help(argv[1])
        when "--version" then version
        when *CORE_COMMANDS then exec(Programs.core, *argv)
        when "view" then exec(Programs.visualizer, *argv)
        when "attach" then Attach.run(argv.drop(1))
        when "stacks" then Stacks.run(argv.drop(1))
        when "send" then Sending.run(argv.drop(1))
        when "doctor" then Doctor.run(argv.drop(1))
        else Trace.run(argv)
        end
      rescue HelpWanted
        print Help.for(argv.first)
        0
      end

      def usage
        $stderr.write(Help::OVERVIEW)
        2
      end

      def help(command)
        return dispatch([command, "--help"].compact) if command.nil? || COMMANDS.include?(command)
        raise UsageError, "unknown command #{command}#{suggestion(command, [*COMMANDS, "options"])} (see `rrtrace --help`)" unless command == "options"

        print Help.for(command)
        0
      end

      def version
        require_relative "version"
        puts "rrtrace #{VERSION}"
        0
      end
    end
  end
end
