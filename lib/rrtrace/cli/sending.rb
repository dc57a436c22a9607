# frozen_string_literal: true

require_relative "../send"

module Rrtrace
  module CLI
    # `rrtrace send`: its arguments and its exit status.
    module Sending
      def self.run(argv)
        raise HelpWanted if argv.intersect?(HELP_FLAGS)

        flags, folders = argv.partition { |word| word.start_with?("-") }
        unknown = (flags - ["--follow"]).first
        raise UsageError, "unknown option #{unknown}#{CLI.suggestion(unknown, ["--follow"])} (see `rrtrace send --help`)" if unknown
        raise UsageError, "send needs one DIR (see `rrtrace send --help`)" unless folders.size == 1

        receiver = Send::Receiver.new
        # The application makes the folder at its first save, which may be days away.
        FileUtils.mkdir_p(folders) if flags.any?
        sender = Send.new(Send::Folder.new(folders.fetch(0)), receiver) { |line| CLI.say(line) }
        sender.follow if flags.any?
        sender.once ? 0 : 1
      end
    end
  end
end
