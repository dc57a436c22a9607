# frozen_string_literal: true

module Rrtrace
  module Watches
    # One instruction sequence as a graph, without the sequences inside it.
    class Listing
      # `position` counts words, as a frame's pc does. `joined` says that a jump may lead here.
      Step = Struct.new(:index, :position, :line, :events, :joined, :operation, :operands)

      class Step
        def line_event? = events.include?(:line)
      end

      WRITES = %i[setinstancevariable setclassvariable].freeze
      ENDS = %i[leave throw].freeze
      JUMPS = /\A(jump|branch|opt_case_dispatch|opt_getinlinecache|getinlinecache|opt_new\z)/

      # These neither raise nor run other code. A frozen receiver is left for the extension to see.
      QUIET = /\A(nop|pop|dupn?|swap|topn|setn|putnil|putself|putobject.*|put(chilled)?string|duparray|duphash|newarray|[gs]etlocal.*|[gs]etinstancevariable|setclassvariable)\z/

      # An instruction's events in the order that they fire.
      EVENTS = {RUBY_EVENT_CLASS: :class, RUBY_EVENT_CALL: :call, RUBY_EVENT_B_CALL: :b_call, RUBY_EVENT_LINE: :line}.freeze

      attr_reader :code, :type, :variables

      def initialize(code, names)
        @code = code
        @type, _, @parameters, @catch_table, @body = code.to_a.values_at(9..13)
        @variables = @body.filter_map { |item| item[1] if item.is_a?(Array) && WRITES.include?(item[0]) }.uniq & names
      end

      # A rescue or ensure clause, as it runs after an exception.
      def handler? = type == :rescue || type == :ensure

      def steps = @steps ||= read_steps

      def size = steps.last.then { |step| step.position + step.operands.size + 1 }

      def write?(step, variable) = WRITES.include?(step.operation) && step.operands.first == variable

      def quiet?(step) = QUIET.match?(step.operation)

      def end?(step) = ENDS.include?(step.operation)

      def jump_targets(step) = JUMPS.match?(step.operation) ? step.operands.flatten.filter_map { |operand| @labels[operand] } : []

      def successors(step)
        following = step.index + 1 unless end?(step) || step.operation == :jump
        [following, *jump_targets(step)].filter_map { |index| index && steps[index] }
      end

      # The lines of the line events that can come first, from this position on.
      def lines_from(position)
        pending = steps.select { |step| step.position == position }
        seen = {} #: Hash[Integer, Step]
        while (step = pending.pop)
          pending.concat(successors(step)) unless seen[step.index] || step.line_event?
          seen[step.index] = step
        end
        seen.values.select(&:line_event?).map(&:line).uniq
      end

      # Where the frame goes on if the step raises and a clause of its own rescues that.
      def resumptions(step)
        return [] if quiet?(step) || @catch_table.none? { |kind, _, from, to| kind == :rescue && (@labels[from]..@labels[to]).cover?(step.index) }

        @catch_table.filter_map do |kind, _, from, to, after|
          steps[@labels[after]] if kind == :retry || (kind == :rescue && (@labels[from]..@labels[to]).cover?(step.index))
        end
      end

      # `for @item in list` assigns before its block's first event. So may a default argument, but not always.
      def write_on_entry(variable)
        return if type != :block || @parameters.key?(:opt) || @parameters.key?(:keyword)

        steps.take_while { |step| step.events.empty? }.find { |step| write?(step, variable) }
      end

      # [line], or [line, value] where the value is a constant.
      def describe_write(step)
        source = steps[[step.index - 2, 0].max...step.index].to_a.reverse.find { |earlier| earlier.operation != :dup }
        return [step.line] if source.nil? || steps[source.index + 1..step.index].to_a.any?(&:joined)

        case source.operation
        when :putnil then [step.line, nil]
        when :putobject_INT2FIX_0_ then [step.line, 0]
        when :putobject_INT2FIX_1_ then [step.line, 1]
        when :putobject, :putstring, :putchilledstring then [step.line, source.operands.first]
        else [step.line]
        end
      end

      private

      def read_steps
        @labels = {}
        steps = [] #: Array[Step]
        marks = [] #: Array[Symbol]
        line = position = 0
        @body.each do |item|
          case item
          when Integer then line = item
          when Symbol then marks << item
          else
            labels = marks.select { |mark| mark.start_with?("label_") }.each { |label| @labels[label] = steps.size }
            events = EVENTS.filter_map { |mark, event| event if marks.include?(mark) }
            steps << Step.new(steps.size, position, line, events, labels.any?, item.first, item.drop(1))
            position += item.size
            marks.clear
          end
        end
        steps
      end
    end
  end
end
