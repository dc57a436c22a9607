# frozen_string_literal: true

require "test_helper"
require_relative "../support/jaeger"

# docs/fleet.md, on the saves of a real application, with the real Jaeger and DuckDB.
class FleetTest < TestCase
  PAGE = File.read(File.join(ROOT, "docs/fleet.md"), encoding: "UTF-8")
  DUCKDB = File.join(Dir.home, ".cache/rrtrace/duckdb/bin/duckdb")
  USERS = 'SELECT "users".* FROM "users" WHERE "users"."id" = ? LIMIT ?'
  TRACE_ID = "0af7651916cd43dd8448eb211c80319c"

  def setup = FileUtils.cp_r(File.join(ROOT, "test/fixtures/shop/."), dir)

  def serve(revision, requests, env = {})
    env = env.merge(BUNDLE, "OTEL_SERVICE_NAME" => "shop", "REVISION" => revision)
    succeed(ruby("serve.rb", "traces/#{revision}", requests.to_s, env:))
    Dir[path("traces/#{revision}/*")]
  end

  def test_the_queries_run_in_duckdb
    serve("v1", 2, "PRELOAD" => "1")
    serve("v2", 3)
    succeed(execute("sh", "-c", PAGE[/^rrtrace (dump .*)/, 1].prepend('"$0" '), CORE))
    table, *queries = PAGE.scan(/^```sql\n(.*?)^```/m).flatten
    endpoints, lines, deploys = queries.map { |query| JSON.parse(succeed(execute(DUCKDB, "-json", "-c", table + query)).out) }

    slowest = JSON.parse(succeed(execute(CORE, "report", "traces/v1", "traces/v2", "--json")).out)["spans"].find { |span| span["name"] == "GET /orders" }
    assert_equal [{"endpoint" => "OrdersController#index", "saved" => 5, "p99_ms" => (slowest["max_ns"] / 1e6).round}], endpoints
    assert_includes lines.map { |row| row.values_at("line", "query", "runs") }, ["app/orders_controller.rb:9", USERS[0, 50], 3 * 154]
    assert_equal [["v1", 2], ["v2", 155]], deploys.map { |row| row.values_at("revision", "queries_each") }

    write("all.jsonl", succeed(execute(CORE, "dump", "traces/v1")).out)
    count = succeed(execute(DUCKDB, "-json", "-c", "SELECT count(*) AS n FROM (FROM read_json('all.jsonl', sample_size = -1) t WHERE t IS NOT NULL)")).out
    assert_equal File.foreach(path("all.jsonl")).count, JSON.parse(count).first["n"]
  end

  def test_jaeger_has_the_request_inside_its_distributed_trace
    jaeger = Jaeger.new
    launch(*jaeger.command, env: jaeger.own_env)
    file, = serve("v2", 1, "HTTP_TRACEPARENT" => "00-#{TRACE_ID}-b7ad6b7169203331-01")
    wait_until("Jaeger to start") { jaeger.ask("services") }
    succeed(rrtrace("send", "traces/v2", env: BUNDLE.merge(jaeger.sender_env)))

    tagged = ->(spans, key) { spans.select { |span| span["tags"].any? { |tag| tag["key"] == key } } }
    tags = ->(span) { span["tags"].to_h { |tag| tag.values_at("key", "value") } }
    trace = wait_until("the whole trace") do
      jaeger.ask("traces/#{TRACE_ID}").dig("data", 0)&.then do |found|
        found if tagged[found["spans"], "rrtrace.file"].any? && tagged[found["spans"], "db.query.text"].any? { |span| tags[span]["db.query.text"] == USERS }
      end
    end
    root, = tagged[trace["spans"], "rrtrace.file"]
    unit = JSON.parse(succeed(execute(CORE, "why", file, "--json")).out)["units"].first
    assert_equal ["OrdersController#index", "b7ad6b7169203331"], [root["operationName"], root["references"].first["spanID"]]
    assert_equal [unit["sentence"], File.basename(file), Socket.gethostname], tags[root].values_at("rrtrace.sentence", "rrtrace.file", "host.name")
    assert_in_delta File.mtime(file).to_f, root["startTime"] / 1e6, 60
    assert_equal ["shop"], trace["processes"].values.map { |process| process["serviceName"] }.uniq
    assert_includes trace["spans"].map { |span| tags[span].values_at("db.query.text", "rrtrace.count", "code.line.number") }, [USERS, "154", "9"]
    refute_includes trace.to_json, "SECRET"
  end
end
