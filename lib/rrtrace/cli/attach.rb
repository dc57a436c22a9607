# frozen_string_literal: true

require "socket"
require_relative "../extension"
require_relative "../listener/line"
require_relative "../options"
require_relative "../output_name"
require_relative "../collector"
require_relative "flags"

module Rrtrace
  module CLI
    # `rrtrace attach PID`. It starts the collector here, where the display is, and asks the process to join it.
    class Attach
      USAGE = "usage: rrtrace attach PID [options]"

      # The flags that concern the collector. The others are the process's.
      COLLECTOR_KEYS = %i[output live renderer listen].freeze

      # A process that does not greet in this time is stopped, or stuck in C with the GVL.
      GREETING_SECONDS = 10

      # A process whose socket a daemon has closed drops those who came to it, and needs a moment to make another.
      RETRIES = 10
      RETRY_SECONDS = 0.05

      SIGNALS = %w[INT TERM HUP].freeze

      def self.run(argv)
        argv = argv.dup
        given = Flags.take(argv)
        pid = argv.shift
        given.merge!(Flags.take(argv)) { |_, before, after| after.is_a?(Array) ? before + after : after }
        raise UsageError, USAGE unless pid && argv.empty?
        raise UsageError, "#{pid} is not a process id (#{USAGE})" unless pid.b.match?(/\A[1-9]\d{0,8}\z/)
        new(Integer(pid), given).run
      end

      def initialize(pid, given)
        @pid = pid
        @options = Options.new(**given)
        @choices = given.except(*COLLECTOR_KEYS)
      end

      def run
        flight, title = greeting
        caution, = ask(:check, @choices)
        Native.say(caution) if caution
        (flight && @options.output && !@options.live && @choices.empty?) ? save : follow(title)
        0
      ensure
        @socket&.close
      end

      private

      def greeting
        RETRIES.times do
          message = connect && Listener::Line.hear(@socket)
          return reply(message) if message

          sleep RETRY_SECONDS
        end
        refuse(why_not_listening)
      end

      def connect
        @socket&.close
        @socket = UNIXSocket.new(Listener::Line.address(@pid))
        refuse("it belongs to another user") unless [Process.euid, 0].include?(@socket.getpeereid.first)
        @socket.wait_readable(GREETING_SECONDS) ? true : refuse("it does not answer")
      rescue Errno::ECONNREFUSED, Errno::ENOENT
        false
      end

      def why_not_listening
        Process.kill(0, @pid)
        "it has not called Rrtrace.listen"
      rescue Errno::ESRCH
        "there is no such process"
      rescue Errno::EPERM
        "it belongs to another user"
      end

      def save
        path, = ask(:save, @options.output)
        Native.say("saved the flight buffer of process #{@pid} to #{path}")
      end

      # Stays until the window closes, the process ends, or a signal comes.
      def follow(title)
        signalled, signal = IO.pipe
        SIGNALS.each { |name| Signal.trap(name) { signal.write_nonblock(".", exception: false) } }
        collector = Collector.launch(@options, title: title)
        ask(:follow, collector.address, collector.output)
        OutputName.remark_on(@options)
        Native.say("attached to process #{@pid}; Ctrl-C leaves it")
        IO.select([signalled, @socket, collector.to_io])
        SIGNALS.each { |name| Signal.trap(name, "SYSTEM_DEFAULT") }
        leave
      ensure
        collector&.release
      end

      def leave
        Listener::Line.say(@socket, :leave)
        Listener::Line.hear(@socket)
      rescue Errno::EPIPE, Errno::ECONNRESET
        nil # the process has ended
      end

      def ask(*request)
        Listener::Line.say(@socket, *request)
        reply(Listener::Line.hear(@socket))
      rescue Errno::EPIPE, Errno::ECONNRESET
        refuse("it ended")
      end

      def reply(message)
        status, *values = message
        (status == :ok) ? values : refuse(values.first || "it ended")
      end

      def refuse(reason) = raise(Error, "cannot attach to process #{@pid}: #{reason}")
    end
  end
end
