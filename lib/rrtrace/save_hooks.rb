# frozen_string_literal: true

module Rrtrace
  # What a saved unit was. As text it is its sentence.
  Summary = Struct.new(:kind, :name, :group, :duration_ns, :sentence) { alias_method :to_s, :sentence } # steep:ignore

  # The blocks of Rrtrace.on_save. Each save gives them a thread, so there is none to keep alive across a fork.
  module SaveHooks
    # How long the end of the process waits for them.
    EXIT_SECONDS = 10
    THREAD_NAME = "rrtrace on_save"

    @blocks = []
    @exiting = false

    class << self
      def add(block)
        at_exit { finish } if @blocks.empty?
        @blocks = [*@blocks, block].freeze
      end

      # The file may not have been written yet.
      def announce(path, unit)
        return if @blocks.empty?

        summary = Summary.new(unit.kind, unit.name, unit.group, (unit.seconds * 1e9).round)
        in_thread { call_blocks(path, summary) }
        finish if @exiting
      rescue ThreadError => error
        Native.say("on_save was not called for #{path}: #{error.message}")
      end

      private

      # A thread inherits masked interrupts, and the process could then not exit.
      def in_thread(&work)
        thread = Thread.new { Thread.handle_interrupt(Object => :immediate) { Native.untraced(&work) } } # steep:ignore UnexpectedBlockGiven
        thread.name = THREAD_NAME
        thread.thread_variable_set(:fork_safe, true)
      end

      def call_blocks(path, summary)
        Native.finish_saves
        return unless Native.inode(path) # the failure has been said

        summary.sentence = Native.sentence(path) || "#{summary.group || summary.name} took #{summary.duration_ns / 1_000_000} ms."
        summary.freeze
        @blocks.each do |block|
          block.call(path, summary)
        rescue Exception => error # standard:disable Lint/RescueException -- even `exit` must end nothing
          Native.say("an on_save block failed: #{error.class}: #{error.message}")
        end
      end

      def finish
        @exiting = true
        deadline = Native.now + EXIT_SECONDS
        threads = Thread.list.select { |thread| thread.name == THREAD_NAME } - [Thread.current]
        threads.each { |thread| thread.join([deadline - Native.now, 0].max) }
      end
    end
  end
end
