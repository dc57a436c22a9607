# frozen_string_literal: true

require "json"
require_relative "remote"
require_relative "stacks/text"
require_relative "stacks/waits"

module Rrtrace
  module CLI
    # `rrtrace stacks PID`: what each thread of a listening process is doing now.
    class Stacks
      USAGE = "usage: rrtrace stacks PID [--all] [--json]"
      FLAGS = %w[--all --json].freeze

      # The listener needs the GVL. After this long, the process's watchdog is asked instead.
      LISTENER_SECONDS = 1.5
      WATCHDOG_SECONDS = 10

      NOTES = {"without_gvl" => "No Ruby code has run for a second: a C call holds the GVL.",
               "blind" => "No Ruby code has run for a second: a C call or the GC holds the GVL. " \
                 "The stacks cannot be read during a GC, or in a process that has used Ractors."}.freeze

      def self.run(argv)
        raise HelpWanted if argv.intersect?(HELP_FLAGS)

        flags, words = argv.partition { |word| word.start_with?("-") }
        unknown = (flags - FLAGS).first
        raise UsageError, "unknown option #{unknown} (#{USAGE})" if unknown
        raise UsageError, USAGE unless words.size == 1

        new(Remote.pid_from(words.first, USAGE)).run(json: flags.include?("--json"), all: flags.include?("--all"))
      end

      def initialize(pid)
        @remote = Remote.new(pid, "read the stacks of")
      end

      def run(json:, all:)
        text, pools = fetch
        answer = JSON.parse(text.force_encoding(Encoding::UTF_8))
        waits = Waits.new(answer["threads"], pools)
        result = {threads: waits.threads, deadlocks: waits.deadlocks, note: note(answer)}
        $stdout.binmode.write(json ? "#{JSON.generate(result)}\n" : Text.new(result, answer["directory"], all:).to_s)
        0
      ensure
        @remote.close
      end

      private

      # If no thread has the GVL, the listener has ended, and nothing is amiss with the program.
      def note(answer)
        NOTES[answer["look"]] if answer["threads"].empty? || answer["threads"].any? { |thread| thread["state"] == "running" }
      end

      def fetch
        @remote.greet(LISTENER_SECONDS)
        @remote.ask(:stacks, seconds: LISTENER_SECONDS).first
      rescue Remote::Silent
        [@remote.hear_watchdog(WATCHDOG_SECONDS), {}]
      end
    end
  end
end
