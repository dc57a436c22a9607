# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

class RailsServerTest < RailsCase
  DEMAND = {"X-Rrtrace-Save" => "open sesame"}.freeze

  VERSIONS.each do |version|
    define_method(:"test_one_line_is_enough_for_rails_#{version}_under_a_preloading_puma") do
      install(version)
      start_puma("-w", "1", "--preload")
      left_out = %w[/up /orders/stream /orders/ignored/slow /orders/patient/slow].map { |target| Thread.new { get(target, "X-Rrtrace-Save" => "guess") } }
      left_out.each(&:join)
      assert_includes get("/orders?token=private", "X-Request-Id" => "abc"), "private"
      get("/orders/quick", DEMAND)
      get("/orders/broken", DEMAND)
      stop(@server)

      assert_equal %w[broken index quick].map { |action| "request-OrdersController_#{action}" }, saved_units.sort
      check_trace(read(saved.grep(/index/).first))
      logged = File.readlines(path("log/production.log")).grep(/rrtrace:/)
      assert_equal(saved.map { |name| path(name) }, logged.map { |line| line[/ Saved in (.*)/, 1] }.sort)
      assert_match(%r{rrtrace: OrdersController#index took .*127\.0\.0\.1.* app/views/orders/index\.html\.erb:2}, logged.join)
      assert_empty Dir.children(path("home"))
      refute_empty Dir.children(path("tmp/cache/rrtrace"))
    end
  end

  def test_reloaded_code_is_probed_again_and_the_middleware_may_be_there_twice
    install("8.1")
    write("config.ru", File.read(path("config.ru")).sub("run ", "use Rrtrace::Rack\nrun "))
    start_puma(env: {"RAILS_ENV" => "development"})
    assert_equal "first", get("/orders/quick", DEMAND)
    controller = "app/controllers/orders_controller.rb"
    write(controller, File.read(path(controller)).sub('render(plain: "first")', %(render(plain: second)\n  def second = "second")))
    assert_equal "second", get("/orders/quick", DEMAND)
    stop(@server)
    assert_equal [%w[OrdersController#quick], %w[OrdersController#second OrdersController#quick]],
      saved.map { |name| read(name).calls.map { |row| row["name"] }.grep(/Orders/) }
  end

  private

  def check_trace(trace)
    unit = trace.named("GET /orders").first
    assert_equal ["request", "OrdersController#index", 200, "abc"], [*unit.values_at("unit", "group"), *unit["args"].values_at("status", "request_id")]
    assert_equal %w[Invoice#total OrdersController#index], trace.calls.select { |row| row["thread"] == unit["thread"] }.map { |row| row["name"] }
    assert_includes trace.named("sql.active_record").map { |row| row["args"]["sql"] }, "SELECT ?"
    call = trace.named("request.net_http").first
    assert_equal({"method" => "GET", "host" => "127.0.0.1", "port" => @port, "path" => "/up", "status" => 200}, call["args"])
    assert_equal 2, call["stack"].find { |frame| frame["path"] == path("app/views/orders/index.html.erb") }["line"]
    refute_match(/token|'private'|sesame/, trace.rows.map { |row| row["args"] }.to_s)
  end
end
