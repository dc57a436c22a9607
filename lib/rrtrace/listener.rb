# frozen_string_literal: true

require_relative "listener/line"
require_relative "listener/connection"
require_relative "overdue"

module Rrtrace
  # Lets `rrtrace attach` and `rrtrace stacks` in: one sleeping thread on a Unix socket, in this process and in each
  # that it forks. That thread also saves overdue units.
  module Listener
    # Process.daemon does not go through Process._fork.
    module Forks
      def _fork = super.tap { |pid| Listener.forked if pid.zero? }

      def daemon(...) = super.tap { Listener.forked }
    end

    @server = nil
    @spare = nil
    @connections = {}

    class << self
      # Returns true, or false if the process was listening already.
      def start
        return false if @server
        listen
        Process.singleton_class.prepend(Forks)
        at_exit { Line.remove(Native.pid) }
        true
      end

      def forked
        Native.untraced do
          @server&.close
          @connections.each_key(&:abandon).clear
          listen
        end
      rescue Error => error
        Rrtrace.say(error.message)
      end

      private

      def listen
        bind
        in_thread { accept }
      rescue SystemCallError => error
        raise Error, "process #{Native.pid} cannot listen for `rrtrace attach`: #{error.message}"
      end

      def bind
        Line.remove(Native.pid)
        @spare&.close
        Native.answer_stacks_on(@spare = Native::Socket.listen(Line.address(Native.pid, :stacks).tr("\0", "@")))
        @server = Native::Socket.listen(Line.address(Native.pid).tr("\0", "@"))
      end

      def accept
        serve(next_socket) while @server
      rescue SystemCallError, ThreadError
        sleep 1 # out of descriptors or threads, which can pass
        retry
      end

      def next_socket
        server = @server || bind
        nil until server.wait(Overdue.save)
        server.accept
      rescue IOError # a daemon has closed all descriptors
        bind
        retry
      end

      def serve(socket)
        connection = Connection.new(socket)
        @connections[connection] = true
        in_thread do
          connection.serve
        ensure
          @connections.delete(connection)
        end
      end

      # A thread inherits masked interrupts, and the process could then not exit. Puma warns of threads that were
      # running before its fork, unless they are marked as safe.
      def in_thread(&work)
        thread = Thread.new { Thread.handle_interrupt(Object => :immediate) { Native.untraced(&work) } } # steep:ignore UnexpectedBlockGiven
        thread.name = "rrtrace listener"
        thread.thread_variable_set(:fork_safe, true)
      end
    end
  end
end
