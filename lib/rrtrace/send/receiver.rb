# frozen_string_literal: true

require_relative "spans"

module Rrtrace
  class Send
    # Where spans go: the exporter that OTEL_TRACES_EXPORTER names, which reads the other variables itself. It is
    # called directly, since the SDK's batches drop what fails and do not say whose spans those were.
    class Receiver
      # It will never take this file.
      class Refused < Error; end

      # It may take this file later.
      class Failed < Error; end

      # It takes no file now.
      class Down < Failed; end

      EXPORTERS = %w[otlp zipkin console].freeze
      REFUSALS = %w[400 413 422].freeze
      MOST_SPANS = 2000

      def initialize
        @name = setting("OTEL_TRACES_EXPORTER") || "otlp"
        raise UsageError, "OTEL_TRACES_EXPORTER must be one of #{EXPORTERS.join(", ")}, not #{@name}" unless EXPORTERS.include?(@name)

        protocol = setting("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") || setting("OTEL_EXPORTER_OTLP_PROTOCOL") || "http/protobuf"
        raise UsageError, "Ruby's OTLP exporter speaks http/protobuf, not #{protocol}" if @name == "otlp" && protocol != "http/protobuf"

        @exporter = load_exporter
      end

      # False if the spans are only printed.
      def keeps? = @name != "console"

      def take(id, units)
        spans = units.each_with_index.lazy.flat_map { |unit, index| Spans.new("#{id} #{index}", unit).to_a }
        spans.each_slice(MOST_SPANS) { |batch| export(batch) }
      end

      # These three make it the exporter's metrics reporter, which is the only one to be told why an export failed.
      def add_to_counter(_metric, increment: 1, labels: {})
        @reason = labels["reason"] || @reason
      end

      def record_value(_metric, value:, labels: {})
        @status = labels["status"] || @status
      end

      def observe_value(_metric, value:, labels: {}) = nil

      private

      def setting(name) = ENV[name]&.strip&.then { |value| value unless value.empty? }

      def load_exporter
        gems = ["opentelemetry-sdk", ("opentelemetry-exporter-#{@name}" if keeps?)].compact
        gems.each { |name| require name }
        ::OpenTelemetry.logger = ::Logger.new($stderr, level: ENV.fetch("OTEL_LOG_LEVEL", "fatal"))
        ::OpenTelemetry.error_handler = ->(exception: nil, message: nil) { @complaint = exception&.message || message }
        case @name
        when "otlp" then ::OpenTelemetry::Exporter::OTLP::Exporter.new(metrics_reporter: self)
        when "zipkin" then ::OpenTelemetry::Exporter::Zipkin::Exporter.new(metrics_reporter: self)
        else ::OpenTelemetry::SDK::Trace::Export::ConsoleSpanExporter.new
        end
      rescue LoadError
        raise Error, "sending needs gems that are not installed: run `gem install #{gems&.join(" ")}`, or add them to the Gemfile"
      rescue ArgumentError => error
        raise UsageError, "the OTEL_EXPORTER variables are wrong: #{error.message}"
      end

      def export(spans)
        @status = @reason = @complaint = nil
        return if @exporter.export(spans) == ::OpenTelemetry::SDK::Trace::Export::SUCCESS

        status = @status.to_s[/\A\d+\z/]
        raise Down, "the receiver cannot be reached (#{@complaint || @reason || "timeout"})" unless status
        raise Refused, "the receiver refused it with status #{status}" if REFUSALS.include?(status)

        raise((status == "500") ? Failed : Down, "the receiver answered with status #{status}")
      end
    end
  end
end
