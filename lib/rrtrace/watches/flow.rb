# frozen_string_literal: true

module Rrtrace
  module Watches
    # Follows every path from one event to the next, and works out for each position on the way which writes
    # of a variable have run by then. ext/rrtrace/sources/watches/segments.h describes the result.
    #
    # A state is two sets of writes, as bits: those that are on every path, and those that come last on some.
    # The lowest bit stands for a path with no write.
    class Flow
      NOTHING = [0, 1].freeze

      # `truthy` tells what the variable holds at the start, which decides `||=` and `&&=`.
      def initialize(listing, start, variable, truthy)
        @listing = listing
        @start = start
        @variable = variable
        @writes = []
        @states = {}
        @decided = decided_branch(truthy)
        pending = advance(start, NOTHING)
        while (step = pending.pop)
          pending.concat(advance(step, @states.fetch(step.index))) unless step.line_event?
        end
      end

      def writes? = @writes.any?

      def first_write = @writes.first&.then { |step| @listing.describe_write(step) }

      # Whether some path ends the frame.
      def ends? = reached.any? { |step| @listing.end?(step) && !step.line_event? }

      # The lines whose events open and close it.
      def lines = [@start, *reached].select(&:line_event?).map(&:line)

      # `otherwise` is for the positions that no write leads to.
      def outcomes(otherwise)
        known = {} #: Hash[state, untyped]
        outcome = ->(state) { known[state] ||= outcome(state) || otherwise }
        table = reached.to_h { |step| [step.position, outcome.call(@states.fetch(step.index))] } #: Hash[Integer?, untyped]
        table.update(nil => outcome.call(state_when_lost))
      end

      private

      def reached = @states.keys.map { |index| @listing.steps.fetch(index) }

      # Gives the steps whose state has changed.
      def advance(step, before)
        after = before
        if @listing.write?(step, @variable)
          bit = 2 << (@writes.index { |write| write.equal?(step) } || (@writes << step).size - 1)
          after = [before[0] | bit, bit] #: state
        end
        successors = @decided[step.index] || @listing.successors(step)
        (successors + @listing.resumptions(step)).select do |successor|
          old = @states[successor.index]
          old != (@states[successor.index] = old ? join(old, after) : after)
        end
      end

      def join(one, other) = [one[0] & other[0], one[1] | other[1]]

      # A frame that has gone may have been left at any step that can raise.
      def state_when_lost
        exits = reached.select { |step| step.line_event? || !@listing.quiet?(step) }.map { |step| @states.fetch(step.index) }
        exits << NOTHING unless @listing.quiet?(@start)
        exits.reduce { |one, other| join(one, other) } || NOTHING
      end

      def outcome(state)
        always, last = state
        final = @writes.find.with_index { |_, at| last[at + 1] == 1 } or return
        earlier = @writes.select.with_index { |_, at| always[at + 1] == 1 && last[at + 1] == 0 }
        [last.even?, [*earlier, final].map { |step| @listing.describe_write(step) }]
      end

      # A test of the variable itself, before anything could have changed it, goes only one way.
      def decided_branch(truthy)
        steps = @listing.steps
        at = @start.index
        at += 1 while @listing.quiet?(steps[at]) && !@listing.write?(steps[at], @variable) && !steps[at + 1].joined && !steps[at + 1].line_event?
        branch = steps[at]
        tested = steps[[@start.index, at - 2].max...at].to_a.reject { |step| step.operation == :dup }.last
        taken = {branchif: truthy, branchunless: !truthy}[branch.operation]
        return {} if taken.nil? || tested&.operation != :getinstancevariable || tested&.operands&.first != @variable

        {at => [steps[taken ? @listing.jump_targets(branch).first : at + 1]]}
      end
    end
  end
end
