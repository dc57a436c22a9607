# frozen_string_literal: true

require "socket"
require_relative "../extension"
require_relative "../listener/line"

module Rrtrace
  module CLI
    # A listening process, as a command sees it.
    class Remote
      # The process is stopped, or stuck in C with the GVL.
      class Silent < Error; end

      # A process whose socket a daemon has closed drops those who came to it, and needs a moment to make another.
      RETRIES = 10
      RETRY_SECONDS = 0.05

      NOT_LISTENING = "it has not called Rrtrace.listen; restart it with that call, Rrtrace.always_on or `require \"rrtrace/rails\"`"

      def self.pid_from(word, usage)
        raise UsageError, "#{word} is not a process id (#{usage})" unless word.b.match?(/\A[1-9]\d{0,8}\z/)

        Integer(word)
      end

      # `purpose` goes into errors: "cannot attach to process 42".
      def initialize(pid, purpose)
        @pid = pid
        @purpose = purpose
      end

      def to_io = @socket

      def close = @socket&.close

      # Returns what the process says of itself.
      def greet(seconds)
        RETRIES.times do
          message = connect(Listener::Line.address(@pid)) && await(seconds) && Listener::Line.hear(@socket)
          return reply(message) if message

          sleep RETRY_SECONDS
        end
        refuse(why_not_listening)
      end

      def ask(*request, seconds: nil)
        Listener::Line.say(@socket, *request)
        reply(await(seconds) && Listener::Line.hear(@socket, Listener::Line::LONGEST_REPLY))
      rescue Errno::EPIPE, Errno::ECONNRESET
        refuse("it ended")
      end

      def leave
        Listener::Line.say(@socket, :leave)
        Listener::Line.hear(@socket)
      rescue Errno::EPIPE, Errno::ECONNRESET
        nil # the process has ended
      end

      # The line that its watchdog gives whoever comes.
      def hear_watchdog(seconds)
        line = @socket.gets("\n", Listener::Line::LONGEST_REPLY) if connect(Listener::Line.address(@pid, :stacks)) && await(seconds)
        line&.end_with?("\n") ? line : refuse("it does not answer")
      end

      private

      def refuse(reason, error = Error) = raise(error, "cannot #{@purpose} process #{@pid}: #{reason}")

      def connect(address)
        close
        @socket = UNIXSocket.new(address)
        [Process.euid, 0].include?(@socket.getpeereid.first) || refuse(Listener::Line::OTHER_USER)
      rescue Errno::ECONNREFUSED, Errno::ENOENT
        false
      end

      def await(seconds) = @socket.wait_readable(seconds) ? true : refuse("it does not answer", Silent)

      def why_not_listening
        Process.kill(0, @pid)
        NOT_LISTENING
      rescue Errno::ESRCH
        "there is no such process"
      rescue Errno::EPERM
        Listener::Line::OTHER_USER
      end

      def reply(message)
        status, *values = message
        (status == :ok) ? values : refuse(values.first || "it ended")
      end
    end
  end
end
