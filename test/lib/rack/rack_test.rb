# frozen_string_literal: true

require "test_helper"

# The middleware between two Rack::Lints, with the test as the server.
class RackTest < TestCase
  TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
  RACK_2 = {"RUBYLIB" => Dir[File.expand_path("~/.cache/rrtrace/rack2/gems/rack-2*/lib")].max}.freeze

  HARNESS = <<~RUBY
    require "rack"
    require "rack/lint"
    require "rack/mock"
    TEXT = {"content-type" => "text/plain"}.freeze
    def stack(**options, &app) = Rack::Lint.new(Rrtrace::Rack.new(Rack::Lint.new(app), dir: "traces", slower_than: 0, **options))
    def get(app, url = "/", env = {}) = Rack::MockRequest.new(app).get(url, env)
  RUBY

  {2 => RACK_2, 3 => BUNDLE}.each do |version, env|
    define_method(:"test_rack_#{version}_saves_a_request_whose_streamed_body_is_slow") do
      result = serve(<<~RUBY, env:)
        class Stream
          def each = %w[a b].each { |part| yield slow_part(part) }
          def slow_part(part) = sleep(0.3).then { part }
          def close = puts("closed")
        end
        def earlier = ["fast"]
        app = stack(slower_than: 0.6) do |env|
          Integer(env["QUERY_STRING"]) rescue nil
          [201, TEXT.dup, (env["PATH_INFO"] == "/fast") ? earlier : Stream.new]
        end
        puts Rack.release[0], get(app, "/fast").body
        puts get(app, "/slow/..%2Fx?token=secret", "HTTP_X_REQUEST_ID" => "../id", "HTTP_TRACEPARENT" => "#{TRACEPARENT}", "HTTP_COOKIE" => "secret").body
      RUBY
      assert_equal %W[#{version} fast closed ab], result.out.split.uniq
      assert_match(/\Arequest-[\dTZ.]+-\d+-\d+ms\.rrtrace\z/, saved.last)
      trace = read("traces/#{saved.last}")
      assert_equal({"method" => "GET", "path" => "/slow/..%2Fx", "status" => 201, "request_id" => "../id", "traceparent" => TRACEPARENT},
        trace.named("GET /slow/..%2Fx").first["args"])
      assert_includes trace.ancestors(trace.named("Stream#slow_part").last).map { |row| row["name"] }, "GET /slow/..%2Fx (body)"
      assert_empty trace.named("Object#earlier")
      refute_includes trace.rows.to_s, "secret"
    end
  end

  def test_bodies_keep_their_kind
    result = serve(<<~RUBY)
      file = Struct.new(:to_path) { def each = yield("file") }.new(__FILE__)
      [["array"], file, ->(stream) { stream << "streamed" }].each do |original|
        body = stack { [200, TEXT.dup, original] }.call(Rack::MockRequest.env_for("/")).last
        p %i[each call to_ary to_path].select { |name| body.respond_to?(name) }
        if body.respond_to?(:to_ary) then p body.to_ary
        elsif body.respond_to?(:call) then p StringIO.new.tap { |stream| body.call(stream) }.string
        else p body.to_path == __FILE__
        end
        Thread.new { 2.times { body.close } }.join
      end
    RUBY
    assert_equal %([:each, :to_ary]\n["array"]\n[:each, :to_path]\ntrue\n[:call]\n"streamed"\n), result.out
    assert_equal [1, 1, 1], saved.map { |name| read("traces/#{name}").named("GET /").size }
  end

  def test_a_request_that_raises_or_resets_is_saved_whole
    result = serve(<<~RUBY)
      def before_reset = Rrtrace.reset
      get(stack { before_reset.then { raise IOError, "secret" } }, "/", "HTTP_TRACEPARENT" => "secret") rescue p $!
    RUBY
    assert_equal "#<IOError: secret>\n", result.out
    trace = read("traces/#{saved.fetch(0)}")
    assert_equal [{"method" => "GET", "path" => "/", "error" => "IOError"}, nil], trace.named("GET /").first.values_at("args", "clipped")
    refute_includes trace.rows.to_s, "secret"
  end

  def test_exceptions_messages_stay_out_when_events_is_nil
    serve('get(stack(events: nil) { raise IOError, "secret" }) rescue nil')
    refute_includes read("traces/#{saved.fetch(0)}").rows.to_s, "secret"
  end

  def test_saves_are_rate_limited
    result = serve(<<~RUBY)
      app = stack(saves_per_minute: 3) { [200, TEXT.dup, []] }
      Array.new(4) { Thread.new { 5.times { get(app) } } }.each(&:join)
      limit = Rrtrace::RateLimit.new(2)
      p [0, 30, 59, 60, 61, 90].map { |second| limit.allow?(second) }
    RUBY
    assert_equal 3, saved.size
    assert_equal "[true, true, false, true, false, true]\n", result.out
  end

  def test_the_cap_removes_only_the_oldest_traces_and_abandoned_files
    old, recent = %w[2001 2002].map { |year| File.basename(write("traces/request-#{year}0101T000000.000000Z-1-5ms.rrtrace", "x" * 600_000)) }
    File.utime(0, 0, write("traces/.#{old}.0a1b2c3d.tmp", ""), write("traces/notes.rrtrace", "x" * 2_000_000))
    serve("get(stack(max_bytes: 1_000_000) { [200, TEXT.dup, []] })")
    assert_equal ["notes.rrtrace", recent], saved[..-2]
  end

  def test_a_failed_save_is_said_and_fails_no_request
    write("a file", "")
    result = serve(<<~RUBY)
      ok = proc { [200, TEXT.dup, ["ok"]] }
      puts get(stack(dir: "a file/traces", &ok)).body, get(stack(max_bytes: 10, &ok)).body
      puts get(stack { Rrtrace.stop.then(&ok) }).body
    RUBY
    assert_equal "ok\n" * 3, result.out
    assert_match(/\Arrtrace: .* not saved: .*a file.*\nrrtrace: .* not saved: .*max_bytes \(10\)\n\z/, result.err)
    assert_empty saved
  end

  def test_under_a_session_that_streams_it_only_adds_spans
    result = serve('Rrtrace.trace(output: "t.rrtrace") { get(stack { [200, {"x-request-id" => "made here"}, []] }) }')
    assert_equal "made here", read("t.rrtrace").named("GET /").first["args"]["request_id"]
    assert_empty result.err
    refute_path_exists path("traces")
  end

  def test_bad_options_are_refused_at_boot
    result = serve('[{slower_than: "1"}, {max_bytes: -1}, {dir: nil}].each { |options| stack(**options) {} rescue puts [$!.class, $!.message].join(": ") }')
    assert_equal <<~TEXT, result.out
      Rrtrace::UsageError: slower_than must be a number, 0 or more, not "1"
      Rrtrace::UsageError: max_bytes must be a number, 0 or more, not -1
      Rrtrace::UsageError: dir must be a path, not nil
    TEXT
  end

  private

  def serve(source, env: BUNDLE) = api(HARNESS + source, env:)

  def saved = Dir.children(path("traces")).sort
end
