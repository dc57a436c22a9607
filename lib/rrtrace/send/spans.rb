# frozen_string_literal: true

require "digest"
require_relative "../version"
require_relative "conventions"

module Rrtrace
  class Send
    # Makes one unit's spans with the SDK. It is also the SDK's source of ids, which follow from `seed`: if a file does
    # go out twice, because its answer was lost, the store gets the same spans again and no second trace.
    class Spans
      def initialize(seed, unit)
        @seed = seed
        @unit = unit
        @made = 0
      end

      def to_a
        collected = ::OpenTelemetry::SDK::Trace::Export::InMemorySpanExporter.new
        # The request was chosen when it was saved, whatever a sampler made of its trace.
        provider = ::OpenTelemetry::SDK::Trace::TracerProvider.new(resource:, id_generator: self, sampler: ::OpenTelemetry::SDK::Trace::Samplers::ALWAYS_ON)
        provider.add_span_processor(::OpenTelemetry::SDK::Trace::Export::SimpleSpanProcessor.new(collected))
        record(provider.tracer("rrtrace", VERSION))
        collected.finished_spans.dup
      end

      def generate_trace_id = next_id(16)

      def generate_span_id = next_id(8)

      private

      def next_id(bytes) = Digest::SHA256.digest("#{@seed} #{@made += 1}")[0, bytes].to_s

      # What the file says of its server comes before the sender's own environment.
      def resource
        resources = ::OpenTelemetry::SDK::Resources::Resource
        own = resources.default.attribute_enumerator.to_h.reject { |key, _| key.start_with?("process.") }
        resources.create(own.merge(Conventions.resource(@unit.origin)))
      end

      # Repeats make one span as long as all of them together. It starts with the first, or early enough to end
      # with its parent.
      def record(tracer)
        start, ns = @unit.summary.values_at("start_ns", "duration_ns")
        caller = ::OpenTelemetry::Trace::Propagation::TraceContext.text_map_propagator.extract({"traceparent" => @unit.tree.args["traceparent"].to_s})
        root = span(tracer, Conventions.root(@unit), caller, start, ns)
        @unit.tree.each_node(root) do |node, (parent, from, to)|
          span(tracer, Conventions.child(node), parent, node.row["start_ns"].clamp(from, [to - node.ns, from].max), node.ns)
        end
      end

      def span(tracer, description, parent, start, ns)
        name, kind, attributes = description
        span = tracer.start_span(name, with_parent: parent, kind:, attributes:, start_timestamp: time(start))
        Conventions.error(attributes)&.then { |text| span.status = ::OpenTelemetry::Trace::Status.error(text.to_s) }
        span.finish(end_timestamp: time(start + ns))
        [::OpenTelemetry::Trace.context_with_span(span), start, start + ns]
      end

      def time(ns) = Time.at(0, @unit.origin.fetch("file_start_ns") + ns, :nanosecond)
    end
  end
end
