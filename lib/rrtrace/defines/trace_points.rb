# frozen_string_literal: true

require_relative "loaded"

module Rrtrace
  module Defines
    # TracePoints that are each enabled on one method, at most one for each.
    class TracePoints
      def initialize
        @tracepoints = {}
      end

      # The block makes the TracePoint. False if the method has no Ruby code that tells of its calls.
      def at_method(method, &)
        code = Loaded.code_of(method) or return false

        # The methods that one block defines share its code, and each need a TracePoint of their own.
        at((code.label == code.base_label) ? code : method, &)
      end

      def at(target)
        @tracepoints[target] ||= yield.tap { |tracepoint| tracepoint.enable(target: target) }
        true
      rescue ArgumentError
        false
      end

      # For a hook on all C calls, which is the only way to see a C method's.
      def everywhere(key)
        @tracepoints[key] ||= yield.tap(&:enable)
      end

      def release
        @tracepoints.each_value(&:disable).clear
      end
    end
  end
end
