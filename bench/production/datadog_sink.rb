# frozen_string_literal: true

require "socket"

module Production
  # Stands in for Datadog's agent on loopback, and throws the profiles away. Nothing else of Datadog's is on.
  module DatadogSink
    OFF = %w[TRACE_ENABLED TRACE_STARTUP_LOGS INSTRUMENTATION_TELEMETRY_ENABLED REMOTE_CONFIGURATION_ENABLED
      CRASHTRACKING_ENABLED RUNTIME_METRICS_ENABLED APPSEC_ENABLED].to_h { |name| ["DD_#{name}", "false"] }.freeze

    def self.env = @env ||= OFF.merge("DD_PROFILING_ENABLED" => "true", "DD_TRACE_AGENT_URL" => "http://127.0.0.1:#{listen}")

    def self.listen
      server = TCPServer.new("127.0.0.1", 0)
      Thread.new { loop { answer(server.accept) } }
      server.local_address.ip_port
    end

    def self.answer(client)
      client.readpartial(1 << 20) while client.wait_readable(0.1)
      client.write("HTTP/1.1 200 OK\r\ncontent-length: 0\r\nconnection: close\r\n\r\n")
    rescue EOFError, SystemCallError
      # Its sender was killed.
    ensure
      client.close
    end
    private_class_method :listen, :answer
  end
end
