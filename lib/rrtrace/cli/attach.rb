# frozen_string_literal: true

require_relative "../options"
require_relative "../output_name"
require_relative "../collector"
require_relative "flags"
require_relative "remote"

module Rrtrace
  module CLI
    # `rrtrace attach PID`. It starts the collector here, where the display is, and asks the process to join it.
    class Attach
      USAGE = "usage: rrtrace attach PID [options]"

      # The flags that concern the collector. The others are the process's.
      COLLECTOR_KEYS = %i[output live renderer listen_on].freeze

      # A process that does not greet in this time is stopped, or stuck in C with the GVL.
      GREETING_SECONDS = 10

      SIGNALS = %w[INT TERM HUP].freeze

      def self.run(argv)
        argv = argv.dup
        given = Flags.take(argv)
        pid = argv.shift
        given.merge!(Flags.take(argv)) { |_, before, after| after.is_a?(Array) ? before + after : after }
        raise UsageError, USAGE unless pid && argv.empty?
        new(Remote.pid_from(pid, USAGE), given).run
      end

      def initialize(pid, given)
        @pid = pid
        @remote = Remote.new(pid, "attach to")
        @options = Options.new(**given)
        @choices = given.except(*COLLECTOR_KEYS)
      end

      def run
        flight, title = @remote.greet(GREETING_SECONDS)
        caution, = @remote.ask(:check, @choices)
        Native.say(caution) if caution
        (flight && @options.output && !@options.live && @choices.empty?) ? save : follow(title)
        0
      ensure
        @remote.close
      end

      private

      def save
        path, = @remote.ask(:save, @options.output)
        Native.say("saved the flight buffer of process #{@pid} to #{path}")
      end

      # Stays until the window closes, the process ends, or a signal comes.
      def follow(title)
        signalled, signal = IO.pipe
        SIGNALS.each { |name| Signal.trap(name) { signal.write_nonblock(".", exception: false) } }
        collector = Collector.launch(@options, title: title)
        @remote.ask(:follow, collector.address, collector.output)
        OutputName.remark_on(@options)
        Native.say("attached to process #{@pid}; Ctrl-C leaves it")
        IO.select([signalled, @remote.to_io, collector.to_io])
        SIGNALS.each { |name| Signal.trap(name, "SYSTEM_DEFAULT") }
        @remote.leave
      ensure
        collector&.release
      end
    end
  end
end
