# frozen_string_literal: true

require "net/http"
require "test_helper"

class PumaTest < TestCase
  def test_threads
    traces = slow_traces(workers: 0)
    assert_equal [@server.pid], traces.map { |trace| trace.rows.last["pid"] }.uniq
  end

  def test_workers_forked_from_a_loaded_app
    traces = slow_traces(workers: 2)
    refute_includes traces.map { |trace| trace.rows.last["pid"] }, @server.pid
  end

  def test_workers_share_the_cap
    start(workers: 2, options: "slower_than: 0, saves_per_minute: 1000, max_bytes: 60_000")
    Array.new(4) { Thread.new { 15.times { assert_equal "fast", get("/fast") } } }.each(&:join)
    stop
    assert_includes 1..60_000, saved.sum { |name| File.size(path(name)) }
    assert_operator saved.size, :<, 60
    refute_empty read(saved.last).named("GET /fast")
  end

  private

  def slow_traces(workers:)
    start(workers:, options: "slower_than: 0.4, saves_per_minute: 100")
    clients = Array.new(3) { |number| Thread.new { get("/slow?token=secret", "X-Request-Id" => "id-#{number}") } }
    10.times { assert_equal "fast", get("/fast") }
    assert_equal ["ab"] * 3, clients.map(&:value)
    stop
    traces = saved.map { |name| read(name) }
    Array.new(3) do |number|
      found = traces.find { |trace| whole?(trace, "id-#{number}") }
      assert found, "no whole trace of request #{number} in #{saved}"
      refute_includes found.rows.to_s, "secret"
      found
    end
  end

  def whole?(trace, id)
    request = trace.named("GET /slow").find { |row| row["args"]["request_id"] == id && !row["clipped"] } or return false
    own = trace.rows.select { |row| row["thread"] == request["thread"] && !row["open"] }.map { |row| row["name"] }
    own.count("Object#slow_part") >= 2 && own.include?("GET /slow (body)") && own.include?("sendto")
  end

  def start(workers:, options:)
    write("config.ru", <<~RUBY)
      require "rrtrace"
      Object.define_method(:slow_part) { |part| sleep(0.2).then { part } }
      use Rrtrace::Rack, dir: "traces", #{options}
      run ->(env) { [200, {}, (env["PATH_INFO"] == "/slow") ? Enumerator.new { |out| out << slow_part("a") << slow_part("b") } : ["fast"]] }
    RUBY
    @server = launch(RUBY, "-e", 'load Gem.bin_path("puma", "puma")', "--", "-b", "tcp://127.0.0.1:0", "-t", "4:4", "-w", workers.to_s, "--preload", env: BUNDLE)
    @port = Integer(wait_until("puma to listen", timeout: 60) { @server.out[%r{Listening on http://127.0.0.1:(\d+)}, 1] })
  end

  def stop
    Process.kill(:INT, @server.pid)
    assert_empty @server.finish.err
  end

  def get(target, headers = {}) = Net::HTTP.start("127.0.0.1", @port, nil) { |http| http.get(target, headers).body }

  def saved = Dir.glob("traces/*", base: dir)
end
