# frozen_string_literal: true

module Rrtrace
  module Libraries
    # For the tracer of OpenTelemetry's SDK. A unit's traceparent becomes the application's own span for it, which
    # may begin before the unit or inside it.
    module OpenTelemetry
      UNIT_KINDS = %i[server consumer].freeze

      @attached = false

      class << self
        def prepended(_tracer) = @attached = true

        def join_current(unit)
          unit.traceparent = traceparent(::OpenTelemetry::Trace.current_span) if @attached # steep:ignore UnknownConstant
        end

        def join_new(span, kind)
          unit = Unit.current if UNIT_KINDS.include?(kind)
          unit.traceparent ||= traceparent(span) if unit
        end

        private

        def traceparent(span)
          context = span.context
          "00-#{context.hex_trace_id}-#{context.hex_span_id}-#{context.trace_flags.sampled? ? "01" : "00"}" if context.valid?
        end
      end

      def start_span(*, **options)
        span = super
        Native.untraced { OpenTelemetry.join_new(span, options[:kind]) } if Native.recording?
        span
      end
    end
  end
end
