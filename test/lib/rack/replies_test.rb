# frozen_string_literal: true

require "test_helper"

# Each kind of reply reaches the server as it came, and is saved. The test is the server.
class RepliesTest < TestCase
  HARNESS = <<~RUBY
    def saves = Dir["traces/*"].size
    def call(env = {}, slower_than: 0, &app)
      Rrtrace::Rack.new(app, dir: "traces", slower_than:).call(env.update("REQUEST_METHOD" => "GET", "PATH_INFO" => "/"))
    end
    def check(what) = yield || puts("wrong: \#{what}")
    def saved_once(what) = saves.then { |before| yield; check("\#{saves - before} saves of \#{what}") { saves == before + 1 } }
    Lazy = Class.new { def each = yield("part") }
  RUBY

  def test_replies_that_servers_tell_by_class_or_value_are_the_same_objects
    serve(<<~RUBY)
      replies = [[-1, {}, []], [-1, {}, Lazy.new], [200, {}, ["a"]], [200, {}.freeze, ["a"].freeze].freeze, ["200 OK", [%w[a b]], "text"],
                 [204, nil, nil], [200, {}], [200, {}, Lazy.new, :more], nil, Struct.new(:to_ary).new([200, {}, []]),
                 [101, {"rack.hijack" => proc {}}, []]]
      replies.each do |reply|
        saved_once(reply.inspect) { check(reply.inspect) { call { reply }.equal?(reply) } }
        %w[rack.response_finished rack.after_reply].each do |key|
          saved_once("\#{reply.inspect} with \#{key}") do
            before, env = saves, {key => []}
            check(reply.inspect) { call(env) { reply }.equal?(reply) && saves == before }
            env[key].each { |callback| callback.arity.zero? && callback.call(env, 200, {}, nil) }
          end
        end
      end
      file = [200, {}, File.open(__FILE__)]
      check("a File") { call({"rack.after_reply" => []}) { file }.equal?(file) }
      saved_once("frozen callbacks") { call({"rack.after_reply" => [].freeze}) { [200, {}, []] } }
    RUBY
  end

  def test_a_request_is_saved_though_the_server_never_calls_back
    serve(<<~RUBY)
      env = -> { {"rack.response_finished" => []} }
      saved_once("a throw") { check("a throw") { catch(:async) { call(env.call) { throw :async, 7 } } == 7 } }
      saved_once("a fatal exception") { begin; call(env.call) { raise NoMemoryError }; rescue NoMemoryError; end }
      saved_once("a body that is never closed") { call { [200, {}, Lazy.new] }.last.each {} }
      saved_once("a stream that is never closed") { call { [200, {}, proc {}] }.last.call(nil) }
      module PhusionPassenger; end
      reply = [200, {}, Lazy.new]
      saved_once("a hijack") { check("a hijack") { call(env.call) { |given| given["rack.hijack_io"] = $stdout and reply }.equal?(reply) } }
      saved_once("a slow partial hijack") do
        _, headers, body = call(env.call, slower_than: 0.2) { [200, {"rack.hijack" => proc { sleep 0.2 }}, []] }
        headers["rack.hijack"].call
        body.close
      end
    RUBY
    args = Dir.children(path("traces")).sort.first(2).map { |name| read("traces/#{name}").named("GET /").last["args"] }
    assert_equal [nil, "NoMemoryError"], args.map { |each| each["error"] }
  end

  def test_a_slow_close_counts_and_gets_its_arguments
    serve(<<~RUBY)
      body = Lazy.new
      def body.to_ary = nil
      def body.close(error) = sleep(0.2).then { error }
      saved_once("a slow close") do
        sent = call(slower_than: 0.2) { [200, {}, body] }.last
        sent.to_ary || sent.each {}
        check("close") { sent.close(:why) == :why }
      end
    RUBY
  end

  def test_falcons_adapter_makes_the_same_of_each_body
    serve(<<~RUBY, env: BUNDLE)
      require "rack"
      require "protocol/http"
      require "protocol/rack"
      file = Struct.new(:to_path) { def each = nil }
      [-> { ["a"] }, -> { Lazy.new }, -> { file.new(__FILE__) }, -> { proc { |stream| stream.close } },
       -> { Protocol::HTTP::Body::Buffered.new(["a"]) }].each do |body|
        app = ->(_env) { [200, {}, body.call] }
        made = ->(stack) do
          outer = Protocol::Rack::Adapter.new(stack).call(Protocol::HTTP::Request.new("http", "localhost", "GET", "/", "HTTP/1.1", Protocol::HTTP::Headers.new, nil)).body
          inner = (Protocol::HTTP::Body::Completable === outer) ? outer.body : outer
          [inner.class, inner.length, inner.stream? || outer.read].tap { outer.close }
        end
        saved_once(body.call.class) { check(body.call.class) { made.call(Rrtrace::Rack.new(app, dir: "traces", slower_than: 0)) == made.call(app) } }
      end
    RUBY
  end

  private

  def serve(source, **options) = api(HARNESS + source, **options).then { |result| assert_equal "", result.out + result.err }
end
