# frozen_string_literal: true

require_relative "listener/line"
require_relative "listener/connection"

module Rrtrace
  # Lets `rrtrace attach` in: one sleeping thread on a Unix socket, in this process and in each that it forks.
  module Listener
    # Process.daemon does not go through Process._fork.
    module Forks
      def _fork = super.tap { |pid| Listener.forked if pid.zero? }

      def daemon(...) = super.tap { Listener.forked }
    end

    @server = nil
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
      rescue Error, IOError, SystemCallError => error
        Rrtrace.say(error.message)
      end

      private

      def listen
        Line.remove(Native.pid)
        server = @server = UNIXServer.new(Line.address(Native.pid))
        in_thread { accept(server) }
      rescue SystemCallError => error
        raise Error, "process #{Native.pid} cannot listen for `rrtrace attach`: #{error.message.b.split(" - ").first}"
      end

      def accept(server)
        serve(server.accept) until server.closed?
      rescue IOError, Errno::EBADF
        nil # the program closed the socket
      rescue SystemCallError, ThreadError
        sleep 1 # out of descriptors or threads, which can pass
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
