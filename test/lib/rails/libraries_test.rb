# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

class LibrariesTest < RailsCase
  START = %(require "rrtrace"; Rrtrace.always_on(engine: :hooks, events: [:samples], slower_than: 0)\n)

  def program(version, source)
    result = start("-rbundler/setup", "-I", LIB, write("program.rb", START + source), env: {"BUNDLE_GEMFILE" => "#{FIXTURES}/#{version}.gemfile"}).finish
    succeed(result).out
  end

  def own_line(row) = row["stack"].find { |frame| frame["path"] == path("program.rb") }["line"]

  VERSIONS.each do |version|
    define_method(:"test_a_wait_for_a_connection_names_its_holder_with_rails_#{version}") do
      program(version, <<~RUBY)
        require "active_record"
        require "connection_pool"
        ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: "shop.sqlite3", pool: 1, checkout_timeout: 0.05)
        database, others = ActiveRecord::Base.connection_pool, ConnectionPool.new(size: 1, timeout: 60) { +"connection" }
        both, release = Queue.new, Queue.new
        holder = Thread.new { Rrtrace.capture(name: "report", slower_than: 60) { database.with_connection { others.with { both << 1 and release.pop } } } }
        holder.name = "reporter"
        both.pop
        Rrtrace.capture do
          database.with_connection {} rescue nil
          main = Thread.current
          Thread.new { Thread.pass until main.stop?; release << 1 }
          others.with {}
          holder.join
          database.with_connection { others.with {} }
        end
      RUBY
      waits = read(saved.first).named("wait.connection_pool")
      held = {"size" => 1, "held_by" => "reporter (report)"}
      assert_equal [[{"pool" => "primary", "error" => "ActiveRecord::ConnectionTimeoutError", **held}, 11], [{"pool" => "String", **held}, 14]],
        waits.map { |row| [row["args"], own_line(row)] }
    end
  end

  def test_http_calls_have_their_outcome_and_other_gems_can_still_chain_aliases
    out = program("8.1", <<~'RUBY')
      require "net/http"
      server = TCPServer.new("127.0.0.1", 0)
      port = server.addr[1]
      Thread.new do
        server.accept.then { |client| client.gets("\r\n\r\n") and client.write("HTTP/1.1 404 No\r\ncontent-length: 2\r\n\r\nno") }
        server.accept.then { |client| client.gets("\r\n\r\n") and Rrtrace.save("open.rrtrace", whole: true) and client.close }
        server.close
      end => serving
      Rrtrace.capture do
        class Net::HTTP
          alias_method :plain_request, :request
          def request(...) = plain_request(...)
        end
        Net::HTTP.start("127.0.0.1", port, nil) { |http| http.get("/a;private?private") { |part| puts part } }
        Net::HTTP.new("127.0.0.1", port, nil).post("/b", "") rescue puts $!.class
        serving.join
        Net::HTTP.new("127.0.0.1", port, nil).get("/c") rescue puts $!.class
      end
    RUBY
    assert_equal "no\nEOFError\nErrno::ECONNREFUSED\n", out
    spans = ->(name) { read(name).of("span").reject { |row| row["unit"] }.map { |row| [row["name"], *row["args"].except("port").values] } }
    connect = %w[connect.net_http 127.0.0.1]
    assert_equal [connect, ["request.net_http", "GET", "127.0.0.1", "/a", 404], connect, %w[request.net_http EOFError POST 127.0.0.1 /b],
      %w[connect.net_http Errno::ECONNREFUSED 127.0.0.1]], spans.call(saved.first)
    assert_equal %w[request.net_http POST 127.0.0.1 /b], spans.call("open.rrtrace").last
    assert_equal [1], read(saved.first).dump.lines.grep(/net_http/).map { |line| line.scan('"args"').size }.uniq
  end

  def test_a_unit_has_the_span_that_the_application_made_for_it_whichever_begins_first
    out = program("8.1", <<~'RUBY')
      require "rack"
      require "opentelemetry/sdk"
      require "opentelemetry/instrumentation/rack"
      OpenTelemetry.logger = Logger.new(nil)
      exporter = OpenTelemetry::SDK::Trace::Export::InMemorySpanExporter.new
      OpenTelemetry::SDK.configure do |config|
        config.add_span_processor(OpenTelemetry::SDK::Trace::Export::SimpleSpanProcessor.new(exporter))
        config.use("OpenTelemetry::Instrumentation::Rack")
      end
      theirs = OpenTelemetry::Instrumentation::Rack::Instrumentation.instance.middleware_args
      [[[Rrtrace::Rack], theirs], [theirs, [Rrtrace::Rack]]].each do |order|
        app = Rack::Builder.app do
          order.each { |middleware| use(*middleware) }
          run ->(_env) { OpenTelemetry.tracer_provider.tracer.in_span("inner", kind: :consumer) { [200, {}, []] } }
        end
        Rack::MockRequest.new(app).get("/", "HTTP_TRACEPARENT" => "00-#{"a" * 32}-#{"b" * 16}-01")
      end
      puts exporter.finished_spans.select { |span| span.kind == :server }.map(&:hex_span_id)
    RUBY
    assert_equal 2, out.split.size
    assert_equal(out.split.map { |id| "00-#{"a" * 32}-#{id}-01" }, saved.map { |name| read(name).named("GET /").last["args"]["traceparent"] })
  end
end
