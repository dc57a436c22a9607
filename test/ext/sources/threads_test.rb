# frozen_string_literal: true

require_relative "../../test_helper"

class ThreadsTest < TestCase
  CONTENDERS = <<~RUBY
    def spin(seconds)
      finish = Process.clock_gettime(Process::CLOCK_MONOTONIC) + seconds
      100.times { |n| n * n } while Process.clock_gettime(Process::CLOCK_MONOTONIC) < finish
    end
    def step = spin(0.002)
    Array.new(3) { |n| Thread.new { Thread.current.name = "worker \#{n}"; 3.times { step; Thread.pass; step; sleep 0.001 } } }.each(&:join)
    require #{SETTLE}
    Settle.wait
  RUBY

  def test_a_thread_is_running_whenever_it_starts_a_call
    [{}, ({"RUBY_MN_THREADS" => "1"} if ruby_from?("3.3"))].compact.each do |env|
      trace = trace(CONTENDERS, "--only", "program.rb", env: env)
      states = trace.of("state").group_by { |row| row["thread"] }
      assert_equal ["", 0], [trace.result.err, trace.report["dropped"]]
      assert_equal [6, 6, 6], trace.named("Object#step").map { |row| row["thread"] }.tally.values
      trace.calls.each do |call|
        during = states[call["thread"]].reverse.find { |state| state["start_ns"] <= call["start_ns"] }
        assert_equal "running", during["name"], env
      end
      assert_equal ruby_from?("3.2") ? %w[ready running suspended] : %w[running suspended], trace.of("state").map { |row| row["name"] }.uniq.sort
      assert_equal ["worker 0", "worker 1", "worker 2"], trace.named("exit").filter_map { |row| row["thread_name"] }.grep(/worker/).sort
    end
  end

  def test_many_short_threads_keep_their_own_numbers_and_names
    trace = trace(<<~'RUBY')
      def job(n) = n.odd? ? Thread.current.kill : n
      300.times { |n| Thread.new { Thread.current.name = "job #{n}"; job(n) }.join }
      gate = Queue.new
      Thread.new { gate.pop; job(0) }.tap { |thread| thread.name = "named from outside"; gate << 1 }.join
    RUBY
    names = trace.named("start").to_h { |row| row.values_at("thread", "thread_name") }
    assert_equal [*Array.new(300) { |n| "job #{n}" }, "named from outside"], trace.named("Object#job").map { |row| names[row["thread"]] }
  end

  def test_time_switched_out_is_not_self_time
    trace = trace(<<~RUBY, "--events", "calls")
      def waits = Fiber.yield
      def works = sleep(0.3)
      fiber = Fiber.new { waits }
      fiber.resume
      works
      fiber.resume
    RUBY
    waits = trace.stats("Object#waits")
    assert_operator waits["total_ns"], :>=, 300_000_000
    assert_operator waits["total_ns"] - waits["self_ns"], :>=, 299_000_000
    assert_operator trace.stats("Object#works")["self_ns"], :>=, 299_000_000
  end

  def test_thousands_of_fibers_have_their_own_stacks
    trace = trace(<<~RUBY, "--events", "calls")
      def outer = (inner; inner)
      def inner = Fiber.yield
      2.times do
        fibers = Array.new(1000) { Fiber.new { outer } }
        3.times { fibers.each(&:resume) }
        GC.start
      end
    RUBY
    assert_equal({"Object#outer\n  Object#inner\n  Object#inner\n" => 2000}, trace.trees.tally)
  end

  def test_a_dropped_fiber_is_left_open_and_swallows_nothing
    trace = trace("def stuck = Fiber.yield\ndef later = nil\n50.times { Fiber.new { stuck }.resume }\nGC.start\nlater", "--events", "calls")
    assert_equal [true] * 50, trace.named("Object#stuck").map { |row| row["open"] }
    assert_equal [0], trace.named("Object#later").map { |row| row["depth"] }
  end

  def test_gc_pauses_are_named_and_nest_in_their_caller
    trace = trace(<<~RUBY, "--only", "program.rb")
      def collect(full) = GC.start(full_mark: full)
      [true, false, false, false].each { |full| collect(full); puts GC.latest_gc_info(:major_by) ? "major" : "minor" }
      300_000.times { Object.new }
    RUBY
    asked = trace.of("gc").select { |row| row["reason"] == "method" && row["phase"] != "sweep" }
    assert_equal trace.result.out.split.map { |name| [name, "mark+sweep", "Object#collect"] },
      asked.map { |row| [row["name"], row["phase"], trace.ancestors(row).first["name"]] }
    assert_equal %w[major minor], asked.map { |row| row["name"] }.uniq
    assert_includes trace.of("gc").map { |row| row["reason"] }, "newobj"
  end

  def test_collected_ractors_do_not_silence_the_main_one
    trace = trace(<<~RUBY, "--events", "calls,gc")
      Warning[:experimental] = false
      def tick = nil
      def visit = Ractor.new { 1 }.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
      10.times { visit; GC.start; tick }
      5.times { GC.start; tick }
    RUBY
    assert_equal 15, trace.stats("Object#tick")["calls"]
    assert_match(/Ractors other than the main one are not traced/, trace.result.err)
    assert_match(/Ractors other than the main one are not traced/, trace.notes.join)
  end
end
