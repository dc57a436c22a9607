# frozen_string_literal: true

require_relative "flow"
require_relative "listing"

module Rrtrace
  module Watches
    # Enables TracePoints on the lines that assign a watched variable and on the events that follow them.
    # ext/rrtrace/sources/watches/watches.c describes a plan.
    class Planner
      ENDINGS = {method: :return, block: :b_return, class: :end}.freeze

      # Each targeted TracePoint makes YJIT search the heap, so past this many lines, one takes them all. It
      # then fires in all the code within, which for a file or a class is much.
      SINGLE_LINES_MOST = Hash.new(8).update(main: 64, top: 64, class: 64).freeze

      # Evaluated code must stay free to be collected, and its TracePoints with it.
      def initialize(names)
        @names = names
        @planned = ObjectSpace::WeakMap.new # steep:ignore UnknownConstant
        @tracepoints = ObjectSpace::WeakMap.new # steep:ignore UnknownConstant
        @followed = {}
      end

      # A script has no event at its end, so its last assignment is seen at the next event of what ran it.
      def plan_script(code, runner, position)
        return unless plan(code) && runner && position && !@followed[[runner.object_id, position]]

        @followed[[runner.object_id, position]] = true
        listing = Listing.new(runner, @names)
        enable_on_lines(listing, [], listing.lines_from(position), [])
      end

      # Plans the code and all within it. True if its frame can end straight after an assignment.
      def plan(code)
        return false if @planned.key?(code)

        unit = with_handlers(code)
        return false if unit.none? { |part| Native.may_use_watched?(part) } || code.path.start_with?("<internal:")

        plan_unit(unit.map { |part| Listing.new(part, @names) })
      end

      def release = @tracepoints.keys.each(&:disable)

      private

      # A unit is a body with its rescue and ensure clauses, which have no events at their own ends.
      def with_handlers(code)
        unit = [code]
        code.each_child { |child| child.label.start_with?("rescue in ", "ensure in ") ? unit.concat(with_handlers(child)) : plan(child) }
        unit
      end

      def plan_unit(unit)
        root = unit.fetch(0)
        variables = unit.flat_map(&:variables).uniq
        return false if variables.empty?

        @planned[root.code] = true
        flows = [] #: Array[Flow]
        plan = unit.map { |listing| [listing.code, listing.size, openings(listing, variables, unit, flows)] } #: Array[untyped]
        starts = plan.flat_map { |_, _, openings| openings.values.flatten(1).map(&:first) }.uniq - [:line]
        whole = unit.drop(1).any? { |handler| handler.variables.any? } || variables.any? { |variable| root.write_on_entry(variable) }
        enable_on_lines(root, starts, whole ? nil : flows.flat_map(&:lines).uniq, plan)
        flows.any?(&:ends?)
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

      # Traces the code's end, these other events, and the lines, or with nil all of them.
      def enable_on_lines(listing, starts, lines, plan)
        events = starts + [ENDINGS[listing.type]].compact
        if lines.nil? || lines.size > SINGLE_LINES_MOST[listing.type] || lines.any? { |line| line < 1 }
          enable(listing.code, [:line, *events], plan)
        else
          enable(listing.code, events, plan) if events.any?
          lines.each { |line| enable(listing.code, [:line], plan, line) }
        end
      end

      def enable(code, events, plan, line = nil)
        tracepoint = Native.watch_tracepoint(events, plan)
        tracepoint.enable(target: code, target_line: line)
        @tracepoints[tracepoint] = true
      rescue ArgumentError
        nil # the code has none of these events
      end
    end
  end
end
