# frozen_string_literal: true

require "test_helper"
require_relative "../../support/otlp_receiver"
require_relative "../../support/sketch"

class SendTest < SketchCase
  USERS = "SELECT * FROM users WHERE id = ?"
  TRACE_ID = "0af7651916cd43dd8448eb211c80319c"
  PARENT_ID = "b7ad6b7169203331"

  def setup = @receiver = OtlpReceiver.new

  def teardown = @receiver.close

  def start(*flags, env: {}) = launch(RUBY, EXE, "send", "my saves", *flags, env: BUNDLE.merge(@receiver.env, env))

  def send_all(...) = start(...).finish

  def save(name, args = {}, body = 0, &work)
    sketch("my saves/#{name}.rrtrace", mode: "flight", host: "web-1", service: "shop", revision: "abc123", saved_thread: 1, saved_fiber: 1) do
      thread do
        span("GET /#{name}", unit: "request", group: "Orders##{name}", args: {method: "GET", path: "/#{name}", status: 200, **args}) do
          work ? instance_exec(&work) : call("Orders#index", 10)
        end
        span("GET /#{name} (body)") { call("Export#each", body) }
      end
      thread { span("GET /beside", unit: "request") { suspended(3) } }
    end
  end

  def roots = @receiver.spans.select { |span| span.attributes["rrtrace.file"] }

  def sent = roots.map { |span| File.basename(span.attributes["rrtrace.file"], ".rrtrace") }

  def test_a_request_becomes_a_tree_with_its_repeats_folded
    save("index", {status: 503, traceparent: "00-#{TRACE_ID}-#{PARENT_ID}-00"}, 13) do
      call("Orders#index", 20, line: 7) do
        154.times { call("Order#user") { span("sql.active_record", 4, stack: stack("row /app/_row.erb:4"), args: {sql: USERS, name: "User Load"}) } }
        call("Order#trifle", 1)
        span("request.net_http", 100, args: {method: "POST", host: "pay.example", port: 443, path: "/charge", error: "Net::ReadTimeout"})
      end
    end
    save("many") { 1000.times { |number| call("m#{number}", 1) } }
    save("deep") { (nest = ->(depth) { call("d#{depth}", (depth == 900) ? 100 : 0) { nest.call(depth + 1) if depth < 900 } }).call(0) }
    assert_equal "rrtrace: sent 3 files\n", succeed(send_all(env: {"OTEL_SERVICE_NAME" => "sender", "OTEL_RESOURCE_ATTRIBUTES" => "deployment.environment.name=live"})).err

    spans, others = @receiver.spans.partition { |span| span.trace_id == TRACE_ID }
    names = spans.to_h { |span| [span.id, span.name] }.merge(PARENT_ID => "the caller")
    assert_equal [["Orders#index", "server", "the caller", 750], ["Orders#index", "internal", "Orders#index", 737], ["Order#user", "internal", "Orders#index", 616],
      ["User Load", "client", "Order#user", 616], ["POST pay.example", "client", "Orders#index", 100],
      ["GET /index (body)", "internal", "Orders#index", 13], ["Export#each", "internal", "GET /index (body)", 13]],
      spans.map { |span| [span.name, span.kind, names.fetch(span.parent_id), span.ns / MS] }
    root, action, _, query, http = spans
    assert_match(/\AOrders#index took 750 ms: 616 ms in 154 repeats of SELECT .* from _row.erb:4/, root.attributes["rrtrace.sentence"])
    assert_operator root.attributes, :>=, {"host.name" => "web-1", "rrtrace.file" => "index.rrtrace", "http.request.method" => "GET", "url.path" => "/index", "http.response.status_code" => 503}
    assert_operator root.resource, :>=, {"service.name" => "shop", "service.version" => "abc123", "process.pid" => 42, "deployment.environment.name" => "live"}
    assert_operator action.attributes, :>=, {"code.function.name" => "Orders#index", "code.file.path" => "/app/app.rb", "code.line.number" => 7}
    assert_operator query.attributes, :>=, {"db.query.text" => USERS, "db.operation.name" => "SELECT", "rrtrace.count" => 154, "code.file.path" => "_row.erb", "code.line.number" => 4}
    assert_operator http.attributes, :>=, {"server.address" => "pay.example", "server.port" => 443, "error.type" => "Net::ReadTimeout"}
    assert_equal [["HTTP 503", 0], [nil, 20 * MS], ["Net::ReadTimeout", 637 * MS]], [root, query, http].map { |span| [span.error, span.start] }
    assert_equal [1, 300], others.group_by(&:trace_id).values.map(&:size).sort
  end

  def test_a_file_is_sent_once_and_a_bad_one_stops_no_other
    first = save("first")
    half = File.binread(save("half"))
    write("my saves/half.rrtrace", half[0, half.size - 30])
    write("my saves/foreign.rrtrace", "x" * 99)
    save("refused")
    @receiver.answer = ->(body) { body.include?("refused") ? "400 Bad" : "200 OK" }
    assert_match(/half.rrtrace: .*foreign.rrtrace is not an rrtrace file.*refused it with status 400\nrrtrace: sent 1 file\n/m, succeed(send_all).err)

    File.rename(first, path("my saves/renamed.rrtrace"))
    write("my saves/half.rrtrace", half)
    succeed(send_all)
    assert_equal %w[first half], sent
  end

  def test_files_stay_until_the_receiver_takes_them
    %w[a b].each { |name| save(name) }
    @receiver.close
    down = send_all(env: {"OTEL_EXPORTER_OTLP_TIMEOUT" => "0.001"})
    assert_equal [1, 1], [down.code, down.err.scan("is not sent yet: the receiver cannot be reached").size], down.err

    @receiver = OtlpReceiver.new
    bodies = []
    @receiver.answer = ->(body) { ["429 Slow down\r\nRetry-After: 1", "500 Oops", "200 OK"][(bodies << body).size - 1] || "200 OK" }
    sender = start("--follow")
    wait_until("both files") { sent.size == 2 }
    assert_equal [%w[b a], 2], [sent, bodies.uniq.size]

    save("later")
    File.delete(path("my saves/a.rrtrace"))
    wait_until("the new file, and the end of the old one's mark") { sent.size == 3 && Dir[path("my saves/.rrtrace-sent/*")].size == 2 }
    assert_includes send_all.err, "another `rrtrace send` is at work"
    assert_includes sender.err, "a.rrtrace is not sent yet: the receiver answered with status 500"
  end

  def test_wrong_usage_and_missing_gems
    assert_match(/did you mean --follow/, rrtrace("send", "saves", "--folow").err)
    grpc = send_all(env: {"OTEL_EXPORTER_OTLP_PROTOCOL" => "grpc"})
    assert_equal [2, "rrtrace: Ruby's OTLP exporter speaks http/protobuf, not grpc\n"], [grpc.code, grpc.err]
    assert_match(/run `gem install opentelemetry-sdk opentelemetry-exporter-otlp`/, execute(RUBY, "--disable-gems", EXE, "send", ".", env: @receiver.env).err)
  end
end
