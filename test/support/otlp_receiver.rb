# frozen_string_literal: true

require "opentelemetry-exporter-otlp"
require "socket"
require "zlib"

# Takes OTLP over HTTP on a loopback port, and decodes it with the official protobuf classes.
class OtlpReceiver
  Span = Struct.new(:name, :kind, :trace_id, :id, :parent_id, :start, :ns, :attributes, :resource, :error)

  # `answer` gives each request's status, and may add headers: "429 Slow\r\nRetry-After: 1".
  attr_accessor :answer
  attr_reader :accepted, :wire_bytes, :port

  def initialize(port = 0)
    @server = TCPServer.new("127.0.0.1", port)
    @port = @server.addr[1]
    @accepted = []
    @wire_bytes = 0
    @answer = ->(_body) { "200 OK" }
    @thread = Thread.new { loop { serve(@server.accept) } }
  end

  def env = {"OTEL_TRACES_EXPORTER" => "otlp", "OTEL_EXPORTER_OTLP_ENDPOINT" => "http://127.0.0.1:#{port}", "no_proxy" => "127.0.0.1"}

  def close
    @thread.kill.join
    @server.close
  end

  def spans
    accepted.flat_map do |body|
      Opentelemetry::Proto::Collector::Trace::V1::ExportTraceServiceRequest.decode(body).resource_spans.flat_map do |group|
        group.scope_spans.flat_map { |scope| scope.spans.map { |span| plain(span, group.resource) } }
      end
    end
  end

  private

  def serve(client)
    while (head = client.gets("\r\n\r\n"))
      packed = client.read(Integer(head[/^content-length: (\d+)/i, 1]))
      body = Zlib.gunzip(packed)
      status = answer.call(body)
      @wire_bytes += head.bytesize + packed.bytesize
      accepted << body if status.start_with?("200")
      client.write("HTTP/1.1 #{status}\r\nContent-Length: 0\r\n\r\n")
    end
  rescue Errno::ECONNRESET, Errno::EPIPE
    nil
  ensure
    client.close
  end

  def plain(span, resource)
    Span.new(span.name, span.kind.to_s.delete_prefix("SPAN_KIND_").downcase, *[span.trace_id, span.span_id, span.parent_span_id].map { |id| id.unpack1("H*") },
      span.start_time_unix_nano, span.end_time_unix_nano - span.start_time_unix_nano, values(span.attributes), values(resource.attributes),
      (span.status.message if span.status&.code == :STATUS_CODE_ERROR))
  end

  def values(pairs) = pairs.to_h { |pair| [pair.key, value(pair.value)] }

  def value(any) = (any.value == :array_value) ? any.array_value.values.map { |item| value(item) } : any.public_send(any.value)
end
