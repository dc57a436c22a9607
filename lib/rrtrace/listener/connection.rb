# frozen_string_literal: true

require_relative "line"
require_relative "pool_waits"

module Rrtrace
  module Listener
    # One run of `rrtrace attach`, as the listening process sees it. Whatever it switched on ends when the
    # connection does, so a command that is killed leaves nothing behind either.
    class Connection
      NO_CALLS = "Calls are not traced: this process has no probes, and hooks would switch its JIT off for good. " \
        "`--engine hooks` uses them all the same."

      # How often a trace is told where the threads are that do not run.
      SAMPLE_SECONDS = 0.5

      def initialize(socket)
        @socket = socket
        @pid = Native.pid
      end

      def serve
        return Line.say(@socket, :refused, Line::OTHER_USER) unless @socket.peer_uid == Process.euid
        Line.say(@socket, :ok, Session.flight?, $PROGRAM_NAME.dup)
        while (request = next_request)
          Line.say(@socket, *answer(request))
        end
      rescue => error
        # Nothing here may reach the program, which can have Thread.abort_on_exception on.
        Rrtrace.say("attach failed: #{error.message}") unless error.is_a?(IOError) || error.is_a?(SystemCallError)
      ensure
        leave
        @socket.close
      end

      # In a forked child. The command asked for the parent alone.
      def abandon
        Native.stop_allocations if tracing? || (sharing? && @added_allocations)
        Session.stop if tracing?
        @socket.close
      end

      private

      def next_request
        while tracing? || sharing?
          Native.sample_threads
          break if @socket.wait(SAMPLE_SECONDS)
        end
        Line.hear(@socket)
      end

      def answer(request)
        verb, first, second = request
        case verb
        when :save then [:ok, Rrtrace.save(first, whole: true)]
        when :check then [:ok, choose(first)]
        when :follow then [:ok, follow(first, second)]
        when :stacks then [:ok, stacks]
        when :leave then [:ok, leave]
        else [:refused, "it runs rrtrace #{VERSION}, which does not know this command's requests"]
        end
      rescue Error => error
        [:refused, error.message]
      end

      # Settles what to trace before a window is opened. Returns what the user should know, or nil.
      def choose(given)
        return choose_for_recorder(given) if Session.flight?
        raise Error, "it is being traced already" if Session.started?
        options = Options.new(**given)
        if Options.new.engine == :probes
          raise Error, "it has probes, and hooks would switch its JIT off for good" if options.engine == :hooks
        elsif options.engine == :probes
          raise Error, "it has no probes: they come with `require \"rrtrace/probes\"` at its start"
        elsif options.call_hooks? && Session.jit? && !given[:engine]
          @options = Options.new(**given, events: options.events - Options::CALL_EVENTS)
          return NO_CALLS
        end
        @options = options
        nil
      end

      # Allocations are all that can be added to a running flight recorder.
      def choose_for_recorder(given)
        return if given.empty?

        options = Options.new(events: [:allocations], **given)
        refused = given.except(:events, :allocation_interval).keys.first || (:events unless options.events == [:allocations])
        raise Error, "its flight recorder decides what is traced, so --#{refused} cannot apply; only `--events allocations` can be added" if refused

        @allocation_interval = options.allocation_interval unless given.keys == [:events] && Session.options&.events&.include?(:allocations)
        nil
      end

      def stacks = [Native.stacks || raise(Error, "the threads of its Ruby cannot be read"), PoolWaits.all]

      def follow(address, output)
        if (options = @options)
          raise Error, "it is being traced already" unless Session.start(options, address: address, output: output)
          Probes.filtered = false if options.engine == :probes
        else
          Native.share(address)
          @shared = Session.options
          @allocation_interval&.then do |interval|
            Native.start_allocations(interval)
            @added_allocations = true
          end
        end
        nil
      end

      # The program may have stopped that session, and started one of its own.
      def tracing? = @options && Session.options.equal?(@options)

      def sharing? = @shared && Session.options.equal?(@shared)

      def leave
        return unless Native.pid == @pid
        Native.sample_threads if tracing? || sharing?
        Session.stop if tracing?
        if sharing?
          Native.census(true)
          Native.stop_allocations if @added_allocations
          Native.unshare
        end
        @shared = nil
      end
    end
  end
end
