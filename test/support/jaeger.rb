# frozen_string_literal: true

require "json"
require "net/http"
require "socket"

# A real Jaeger, which setup/fleet.sh installs. It listens on loopback alone, and does not trace itself.
class Jaeger
  PROGRAM = File.join(Dir.home, ".cache/rrtrace/jaeger/bin/jaeger-all-in-one")
  SERVERS = %w[admin.http. collector.grpc-server. collector.http-server. collector.zipkin. http-server. query.grpc-server.
    query.http-server. processor.jaeger-binary.server- processor.jaeger-compact.server- processor.zipkin-compact.server-].freeze

  def initialize
    sockets = SERVERS.map { TCPServer.new("127.0.0.1", 0) }
    @ports = SERVERS.zip(sockets.map { |socket| socket.addr[1] }).to_h
    sockets.each(&:close)
  end

  def command = [PROGRAM, *@ports.map { |server, port| "--#{server}host-port=127.0.0.1:#{port}" }]

  def own_env = {"JAEGER_DISABLED" => "true", "JAEGER_AGENT_HOST" => "127.0.0.1", "JAEGER_AGENT_PORT" => @ports["processor.jaeger-compact.server-"].to_s, "no_proxy" => "127.0.0.1"}

  def sender_env = {"OTEL_TRACES_EXPORTER" => "zipkin", "OTEL_EXPORTER_ZIPKIN_ENDPOINT" => "http://127.0.0.1:#{@ports["collector.zipkin."]}", "no_proxy" => "127.0.0.1"}

  def page = "http://127.0.0.1:#{@ports["query.http-server."]}"

  # Nil until it answers.
  def ask(path)
    JSON.parse(Net::HTTP.start("127.0.0.1", @ports["query.http-server."], nil) { |http| http.get("/api/#{path}").body })
  rescue Errno::ECONNREFUSED
    nil
  end
end
