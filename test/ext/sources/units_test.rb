# frozen_string_literal: true

require "test_helper"

class UnitsTest < TestCase
  def units(trace) = trace.of("span").select { |row| row["unit"] }.map { |row| row.values_at("name", "unit", "group", "args") }

  def test_requests_and_blocks_are_units_with_a_group_that_is_never_a_path
    api(<<~RUBY)
      module Admin
        class OrdersController
          def initialize = @_action_name = "index"
        end
      end
      Rrtrace.trace(output: "t.rrtrace") do
        [{}, {"action_controller.instance" => Admin::OrdersController.new, "sinatra.route" => "no"}, {"sinatra.route" => "GET /:id"},
         {"rrtrace.group" => "mine", "sinatra.route" => "no"}].each do |routed|
          Rrtrace::Rack.new(->(env) { env.update(routed) && nil }).call({"REQUEST_METHOD" => "GET", "PATH_INFO" => "/7"})
        end
        Rrtrace.capture(slower_than: 0, name: "import") { raise IOError } rescue nil
      end
    RUBY
    requests = [nil, "Admin::OrdersController#index", "GET /:id", "mine"].map { |group| ["GET /7", "request", group, {"method" => "GET", "path" => "/7"}] }
    assert_equal [*requests, ["import", "capture", "import", {"error" => "IOError"}]], units(read("t.rrtrace"))
  end

  def test_running_units_are_found_until_they_end_or_their_fiber_goes
    result = api(<<~RUBY)
      def unit(name, &block) = Rrtrace.capture(slower_than: 60, name:, &block)
      def names(**options) = Rrtrace::Unit.running(**options).map(&:name)
      inside, leave = Queue.new, Queue.new
      other = Thread.new { unit("other") { inside << 1 and leave.pop } }
      inside.pop
      unit("outer") do
        unit("inner") { p names, names(longer_than: 60), Rrtrace::Unit.current.name }
        Process.wait(fork { p Rrtrace::Unit.current, names })
      end
      p Rrtrace::Unit.current
      leave << 1 and other.join
      Thread.new { 200.times { Fiber.new { unit("dropped") { Fiber.yield } }.resume } }.join
      GC.start
      p names.size < 20
    RUBY
    assert_equal ['["other", "outer", "inner"]', "[]", '"inner"', "nil", "[]", "nil", "true"], result.out.lines(chomp: true)
  end

  def test_in_the_production_mode_all_units_share_the_caps
    old = %w[job-20010101T000000.000000Z-1-MailJob-5ms a-b-20020101T000000.000000Z-1-capture-5ms request-20030101T000000.000000Z-1-A_b-5ms]
    kept = %w[keep-request-20000101T000000.000000Z-1-5ms import-20000101-000000-5ms-0a1b2c3d]
    [*old, *kept].each { |name| write("traces/#{name}.rrtrace", "x" * 600_000) }
    api(<<~RUBY)
      Rrtrace.always_on(engine: :hooks, events: [:gc], slower_than: 0, dir: "traces", saves_per_minute: 3, max_bytes: 1_000_000)
      app = ->(env) { env.update("rrtrace.group" => "../Orders#é") && nil }
      Rrtrace::Rack.new(app, slower_than: 0.0).call({})
      30.times { Rrtrace.capture(name: "nightly-import") {} }
    RUBY
    made = Dir.children(path("traces")).map { |name| name.delete_suffix(".rrtrace") } - kept - [old.last]
    assert_equal [*["nightly-import-TIME-N-capture-Nms"] * 2, "request-TIME-N-_Orders_-Nms"], made.map { |name| name.sub(/\d+T[\d.]+Z/, "TIME").gsub(/\d+/, "N") }.sort
    assert_equal 6, Dir.children(path("traces")).size
  end
end
