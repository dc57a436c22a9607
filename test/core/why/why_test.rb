# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

# `why` on traces whose every figure is known.
class WhySketchTest < SketchCase
  EVENTS = "calls,samples,gc,threads,syscalls"
  ACTION = "OrdersController#index /app/app/controllers/orders_controller.rb:3"
  ROW = "orders/_row.html.erb /app/app/views/orders/_row.html.erb:4"
  RECORD = "ActiveRecord::Relation#load /gems/activerecord-8.0.1/lib/active_record/relation.rb:9"
  USERS = 'SELECT "users".* FROM "users" WHERE id = ?'

  def request(file = "t.rrtrace", name: "GET /orders", group: "OrdersController#index", **details, &steps)
    script(file, events: EVENTS, **details) { ready && span(name, unit: "request", group:) { instance_exec(&steps) } }
  end

  def unit(*flags) = json("why", "t.rrtrace", *flags)["units"].first

  def findings(*flags) = unit(*flags)["findings"].map { |finding| [finding["kind"], finding["ns"] / MS, *finding["place"]] }

  def n_plus_one(file, count)
    request(file) do
      count.times do
        span("sql.active_record", 1, stack: stack(ACTION, ROW, RECORD), args: {sql: USERS})
        sample(2, ACTION, ROW, RECORD)
      end
      sample(10, ACTION)
    end
  end

  def test_a_repeated_query_takes_the_time_that_went_into_building_it
    n_plus_one("t.rrtrace", 30)

    assert_equal <<~TEXT, text("why", "t.rrtrace")
      OrdersController#index took 100 ms: 90.0 ms in 30 repeats of #{USERS}, from app/views/orders/_row.html.erb:4.
      GET /orders

       90.0 ms   90%  in 30 repeats of #{USERS}
                        app/views/orders/_row.html.erb:4
       10.0 ms   10%  running OrdersController#index
                        app/controllers/orders_controller.rb:3
    TEXT
    assert_equal ["repeated_query", 90 * MS, 30, "/app/app/views/orders/_row.html.erb", 4, USERS],
      unit["findings"].first.values_at("kind", "ns", "count", "path", "line", "detail")
  end

  def test_one_slow_run_among_repeats_is_a_slow_query_and_lists_of_values_count_alike
    request do
      [1, 1, 200, 1, 1, 1].each { |ms| span("sql.active_record", ms, stack: stack(ACTION), args: {sql: USERS}) }
      (1..5).each { |size| span("sql.active_record", 4, stack: stack(ROW), args: {sql: "SELECT a\n  FROM b WHERE c IN (#{(["?"] * size).join(", ")})"}) }
      span("sql.active_record", 9, stack: stack(ROW), args: {sql: "COMMIT"})
    end

    assert_equal [["slow_query", USERS], ["repeated_query", "SELECT a FROM b WHERE c IN (?)"], ["io", "in a quick query"]],
      unit["findings"].map { |finding| finding.values_at("kind", "detail") }
  end

  def test_gc_and_the_gvl_are_taken_out_of_a_query_and_laid_at_the_other_threads_line
    sketch(events: EVENTS) do
      thread("web") { span("GET /a", unit: "request") { span("sql.active_record", 20, stack: stack(ACTION), args: {sql: USERS}) { ready(100) } } }
      thread("reaper") { suspended(200) }
      thread("worker") do
        suspended(20)
        span("ReportJob", unit: "job") do
          gc("major", 30)
          sample(60, "Report#build /app/lib/report.rb:7")
          work(10)
        end
      end
    end

    assert_equal [["gvl", 70, "lib/report.rb:7"], ["gc", 30, "lib/report.rb:7"], ["slow_query", 20, "app/controllers/orders_controller.rb:3"]], findings
    assert_equal 'GET /a took 120 ms: 70.0 ms waiting for the GVL, while ReportJob on thread "worker" ran Report#build, at lib/report.rb:7.', unit["sentence"]
  end

  def test_allocations_say_which_line_brought_on_a_gc
    request do
      allocation("String", ACTION, ROW, bytes: 80, weight: 900)
      allocation("Array", ACTION, bytes: 40, weight: 100)
      gc("minor", 50)
      allocation("Array", ACTION, bytes: 40, weight: 90_000)
      sample(1, ACTION)
    end

    assert_includes unit["sentence"], "50.0 ms in GC, brought on by the allocations at app/views/orders/_row.html.erb:4."
  end

  def test_short_waits_go_to_the_line_of_the_one_that_was_sampled
    request do
      syscall("getaddrinfo", 0, host: "cache.internal")
      syscall("connect", 0, fd: 7)
      40.times do |turn|
        suspended { syscall("ppoll", 0.5, fd: 7) }
        sample(0.001, ROW, "IO#wait_readable", suspended: true) if turn % 4 == 3
        sample(0.2, ACTION)
      end
    end

    assert_includes unit["sentence"], "20.0 ms in I/O with cache.internal, from app/views/orders/_row.html.erb:4."
  end

  def test_waits_are_named_in_the_users_words
    request do
      wait = ->(ms, *frames) { suspended { syscall("futex", ms) } && sample(0.001, *frames, suspended: true) }
      wait.call(90, ACTION, "Kernel#sleep")
      wait.call(80, ROW, "Thread::Queue#pop")
      span("wait.connection_pool", stack: stack(ACTION), args: {pool: "primary", held_by: "worker 2"}) { suspended(70) }
      suspended(60) && sample(0.001, ROW, "Zlib.deflate", suspended: true)
      other_fiber { work(50) }
    end

    assert_equal ["sleep in sleep", "lock waiting for another thread in Thread::Queue#pop",
      "pool waiting for a connection from the pool primary, held by worker 2", "cpu in Zlib.deflate, without the GVL",
      "other switched out while other fibers ran"], unit["findings"].first(5).map { |finding| finding.values_at("kind", "text").join(" ") }
  end

  def test_a_healthy_request_gets_no_cause_and_middleware_gets_no_blame
    middleware = "Timing#call /app/app/middleware/timing.rb:5"
    request do
      sample(5, middleware, RECORD)
      span("process_action.action_controller", stack: stack(middleware)) do
        %w[rack actionview erubi].each { |gem| sample(25, middleware, "A#b /gems/#{gem}-1.0.0/lib/a.rb:1") }
        %w[a b c].each { |sql| span("sql.active_record", 5, stack: stack(middleware), args: {sql:}) }
      end
    end

    assert_equal "OrdersController#index took 95.0 ms, and no one cause stands out: 80.0 ms running code and 15.0 ms in 3 queries.", unit["sentence"]
    assert_empty unit["findings"].filter_map { |finding| finding["path"] }
    assert_equal ["cpu", 25, "erubi/lib/a.rb:1"], findings("--own", "erubi/**").find { |finding| finding[2] }
  end

  def test_a_method_that_is_slow_on_many_lines_is_one_cause
    request { {3 => 30, 4 => 40, 5 => 30}.each { |line, ms| sample(ms, "block in Report#build /app/report.rb:#{line}") } }

    assert_includes unit["sentence"], "100 ms running Report#build, most of all at report.rb:4."
  end

  def test_a_boot_names_the_slow_initializer
    script(events: "#{EVENTS},loads", command: "bin/rails") do
      start = "<main> /app/config/environment.rb:5"
      span("initializer.railties", stack: stack(start), args: {name: "warm_cache"}) { sample(700, start, "block in <class:Shop> /app/config/application.rb:12") }
      span("initializer.railties", stack: stack(start), args: {name: "i18n"}) { sample(100, start, RECORD) }
    end

    assert_equal "rails took 800 ms: 700 ms in the initializer warm_cache, at config/application.rb:12.", unit["sentence"]
    assert_equal ["load", 100], findings.last
  end

  def test_a_boot_of_many_parts_still_names_the_largest_and_the_users_own
    script(events: "#{EVENTS},loads", command: "boot.rb") do
      require_at = ["<main> /app/boot.rb:1", "Kernel#require"]
      {"a" => 250, "b" => 240, "c" => 230, "d" => 180}.each { |gem, ms| sample(ms, *require_at, "<top (required)> /gems/#{gem}-1.0.0/lib/#{gem}.rb:1") }
      sample(100, *require_at, "<top (required)> /app/config/initializers/zip.rb:2")
    end

    assert_equal "boot.rb took 1.00 s, and no one cause stands out: 1.00 s loading code; the largest part is 250 ms loading the gem a, " \
      "from boot.rb:1; and in your own code, 100 ms loading config/initializers/zip.rb, mostly at line 2.", unit["sentence"]
  end

  def test_an_older_save_is_known_by_its_spans
    sketch(events: "calls,gc,threads,syscalls", mode: "flight") do
      thread("one") do
        span("GET /orders/17", args: {method: "GET", path: "/orders/17"}) do
          span("render_partial.action_view", args: {identifier: "/app/app/views/_row.html.erb"}) { 6.times { span("sql.active_record", 10, args: {sql: USERS}) } }
        end
        span("GET /orders/17 (body)") { suspended { syscall("futex", 40, error: "ETIMEDOUT") } }
      end
      thread("two") { suspended(70) && ready && span("GET /up", 1) }
    end

    assert_equal [["GET /orders/17", "GET /orders/:id"]], json("why", "t.rrtrace")["units"].map { |unit| unit.values_at("name", "group") }
    assert_equal [["repeated_query", 60, "app/views/_row.html.erb"], ["sleep", 40]], findings
  end

  def test_what_is_missing_is_said
    script(events: "calls") { span("Import", 30, unit: "job", flag: :open) { gap("the ring was full", 9) } }

    assert_match(/\AImport was still running after 30.0 ms/, unit["sentence"])
    ["Records were lost", "no samples", "no `gc` events", "no `threads` events", "no `syscalls` events"].zip(unit["notes"]) { |words, note| assert_includes note, words }
  end

  def test_a_busy_machine_is_said
    script(events: EVENTS) { span("Import", unit: "job", cpu_ns: 60 * MS) { sample(100, ACTION) } }

    assert_match(/:3, on a busy machine\.\z/, unit["sentence"])
    assert_match(/\AThe machine was busy/, unit["notes"].join)
  end

  def test_causes_always_add_up
    random = Random.new(16)
    40.times do |number|
      sketch("many/#{number}.rrtrace", ruby: %w[3.1.2 3.4.8][number % 2]) do
        3.times do
          thread do
            3.times do
              span("work", **((number % 4 < 3) ? {unit: "job"} : {})) do
                improvise(random)
                span(%w[sql.active_record wait.connection_pool request.net_http initializer.railties].sample(random:), args: {sql: USERS}) { improvise(random) }
                sample(random.rand(5), ACTION, *["Kernel#sleep", RECORD].sample(random.rand(2), random:)) if number % 3 == 0
              end
            end
          end
        end
      end
    end
    units = json("why", "many")["units"]

    assert_equal 30 * 9 + 10, units.size
    assert_equal units.map { |unit| unit["duration_ns"] }.sort.reverse, units.map { |unit| unit["findings"].sum { |finding| finding["ns"] } }
    units.each { |unit| assert_equal unit["findings"].sort_by { |finding| -finding["ns"] }.map { _1["ns"] }, unit["findings"].map { _1["ns"] } }
  end

  def test_a_folder_is_grouped_and_its_lines_are_ranked
    [10, 30, 50].each { |count| n_plus_one("saved/#{count}.rrtrace", count) }
    request("saved/quick.rrtrace") { sample(10, ACTION) }
    request("saved/up.rrtrace", name: "GET /up", group: "Health\e[2J") { work(1) }
    write("saved/notes.txt", "no trace")
    result = succeed(execute(CORE, "why", "saved"))

    assert_equal <<~TEXT, result.out.gsub(/^ /, "")
       count   median    worst  what, why, and the file of the slowest
           4  40.0 ms   160 ms  OrdersController#index
                                in 3 of 4, about 90.0 ms in 30 repeats of #{USERS}, from app/views/orders/_row.html.erb:4
                                saved/50.rrtrace
           1  1.00 ms  1.00 ms  Health\\u001B[2J
                                no one cause stands out
                                saved/up.rrtrace

         time share    count  the lines that cost most
       270 ms   87%        3  app/views/orders/_row.html.erb:4
                                up to 150 ms, mostly in 50 repeats of #{USERS}
      40.0 ms   13%        4  app/controllers/orders_controller.rb:3
                                up to 10.0 ms, mostly running OrdersController#index
    TEXT
    assert_match(%r{\Arrtrace: skipped: .*saved/notes.txt.*\n\z}, result.err)
    group = json("why", "saved")["groups"].first
    assert_equal ["OrdersController#index", 4, 40 * MS, 160 * MS], group.values_at("name", "count", "p50_ns", "max_ns")
    assert_equal ["repeated_query", 270 * MS, 90, 3], group["findings"].first.values_at("kind", "ns", "count", "units")
    assert_equal %w[160 100], text("why", "saved", "--unit", "#index", "--limit", "2").scan(/index took (\d+) ms/).flatten
  end

  def test_lines_with_no_share_to_speak_of_are_listed_only_on_request
    n_plus_one("saved/many.rrtrace", 1000)
    request("saved/quick.rrtrace") { sample(1, ACTION) }
    listed = ->(*flags) { text("why", "saved", *flags)[/the lines that cost most.*/m].scan(/ (\d+)% /).flatten }

    assert_equal [%w[100], %w[100 0]], [listed.call, listed.call("--limit", "0")]
  end

  def test_refusals
    request { work(1) }
    before = File.binread(path("t.rrtrace"))

    assert_refused 1, 'no unit has "nothing"', "why", "t.rrtrace", "--unit", "nothing"
    assert_refused 1, "cannot write", "why", "t.rrtrace", "--html", "no/such/folder.html"
    assert_refused 2, "not both", "why", "t.rrtrace", "--json", "--html", "a.html"
    assert_refused 2, "would overwrite", "why", "--html", "t.rrtrace", "t.rrtrace"
    assert_equal before, File.binread(path("t.rrtrace"))
  end
end
