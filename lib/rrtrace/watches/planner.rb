# frozen_string_literal: true

require_relative "flow"
require_relative "listing"

module Rrtrace
  module Watches
    # Aims TracePoints at the lines that assign a watched variable and at the events that follow them.
    # ext/rrtrace/debug/watches.c describes a plan.
    class Planner
      ENDINGS = {method: :return, block: :b_return, class: :end}.freeze

      # Each TracePoint that is aimed makes YJIT search the heap, so many lines share one.
      SINGLE_LINES_MOST = 8

      # Evaluated code must stay free to be collected, and its TracePoints with it.
      def initialize(names)
        @names = names
        @planned = ObjectSpace::WeakMap.new
        @closing = ObjectSpace::WeakMap.new
        @tracepoints = ObjectSpace::WeakMap.new
      end

      # A script has no event at its end, so its last assignment is seen from the code that ran it.
      def plan_script(code, runner)
        return unless plan(code) && runner && !@closing.key?(runner)

        @closing[runner] = true
        aim(runner, [:line, *ENDINGS.values], [])
      end

      # Plans the code and all within it. True if its frame can end straight after an assignment.
      def plan(code)
        return false if code.path.start_with?("<internal:")

        plan_unit(Listing.new(code, @names))
      rescue RuntimeError, SystemStackError => error
        Native.note("Assignments in #{code.path} are not recorded: #{error.message}")
        false
      end

      def release = @tracepoints.keys.each(&:disable)

      private

      # A unit is a body with its rescue and ensure clauses, which have no events at their own ends.
      def plan_unit(root)
        return false if @planned.key?(root.code)

        unit = with_handlers(root)
        variables = unit.flat_map(&:variables).uniq
        return false if variables.empty?

        @planned[root.code] = true
        flows = [] #: Array[Flow]
        plan = unit.map { |listing| [listing.code, listing.size, openings(listing, variables, unit, flows)] }
        whole = unit.drop(1).any? { |handler| handler.variables.any? } || variables.any? { |variable| root.write_on_entry(variable) }
        aim_unit(root, plan, flows, whole: whole)
        flows.any?(&:ends?)
      end

      def with_handlers(listing)
        unit = [listing]
        listing.code.each_child do |code|
          child = Listing.new(code, @names)
          child.handler? ? unit.concat(with_handlers(child)) : plan_unit(child)
        end
        unit
      end

      def openings(listing, variables, unit, flows)
        found = Hash.new { |all, position| all[position] = [] } #: Hash[Integer, Array[untyped]]
        variables.each do |variable|
          otherwise = listing.handler? ? false : unannounced_write(unit, variable)
          next unless otherwise || listing.variables.include?(variable)

          listing.steps.select { |step| step.events.any? }.each do |step|
            both = [true, false].map { |truthy| Flow.new(listing, step, variable, truthy) }
            wanted = both.select { |flow| otherwise || flow.writes? }
            next if wanted.empty?

            flows.concat(wanted)
            outcomes = both.map { |flow| flow.outcomes(otherwise) if wanted.include?(flow) }
            found[step.position] << [step.events.last, variable, !ENDINGS.key?(listing.type), *outcomes]
          end
        end
        found.to_h { |position, list| [position, in_order_of_writes(listing, list)] }.tap { |all| add_entry_openings(listing, all) }
      end

      # These close at the very next event.
      def add_entry_openings(listing, openings)
        listing.variables.each do |variable|
          write = listing.write_on_entry(variable) or next
          entry = listing.steps.find { |step| step.events.any? } or next
          outcomes = {nil => [true, [listing.describe_write(write)]]}
          (openings[entry.position] ||= []).unshift([entry.events.first, variable, false, outcomes, outcomes])
        end
      end

      def in_order_of_writes(listing, openings)
        return openings if openings.size == 1

        first = openings.first.drop(3).compact.first.keys.compact.min || 0
        openings.sort_by { |_, variable| listing.steps.find { |step| step.position >= first && listing.write?(step, variable) }&.index || 0 }
      end

      # `rescue => @error` runs before its clause's first event, so any line of the body may lead to it.
      def unannounced_write(unit, variable)
        unit.drop(1).each do |handler|
          first = handler.steps.first
          next if first.events.any? || !handler.variables.include?(variable)

          write = Flow.new(handler, first, variable, false).first_write
          return [false, [write]] if write
        end
        false
      end

      def aim_unit(root, plan, flows, whole:)
        starts = plan.flat_map { |_, _, openings| openings.values.flatten(1).map(&:first) }.uniq - [:line]
        events = starts + [ENDINGS[root.type]].compact
        lines = flows.flat_map(&:lines).uniq
        if whole || lines.size > SINGLE_LINES_MOST || lines.any? { |line| line < 1 }
          aim(root.code, [:line, *events], plan)
        else
          aim(root.code, events, plan) if events.any?
          lines.each { |line| aim(root.code, [:line], plan, line) }
        end
      end

      def aim(code, events, plan, line = nil)
        tracepoint = Native.watch_tracepoint(events, plan)
        tracepoint.enable(target: code, target_line: line)
        @tracepoints[tracepoint] = true
      rescue ArgumentError
        nil # the code has none of these events
      end
    end
  end
end
