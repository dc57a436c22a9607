# frozen_string_literal: true

require_relative "../../test_helper"

class ProcessCountersTest < TestCase
  def values(trace) = trace.of("counter").group_by { |row| row["name"] }.transform_values { |rows| rows.map { |row| row["value"] } }

  def test_the_process_is_read_while_it_works_with_or_without_samples
    %w[counters counters,samples].each do |events|
      counters = values(trace(<<~RUBY, "--events", events))
        def cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
        def spin(ending = cpu + 0.15) = (nil until cpu > ending)
        $kept = Array.new(50_000) { "x" * 700 }
        Array.new(2) { Thread.new { spin } }.each(&:join)
      RUBY
      assert_operator counters["rss_bytes"].size, :>=, 4
      assert_in_delta 50e6, counters["rss_bytes"].last - counters["rss_bytes"].first, 20e6
      assert_in_delta 50_000, counters["heap_live_slots"].last - counters["heap_live_slots"].first, 20_000
      assert_equal [counters["rss_bytes"].size] * 2, counters.values_at("heap_free_slots", "malloc_increase_bytes").map(&:size)
      waiting = counters.fetch("gvl_waiting_threads", [])
      assert_equal ruby_from?("3.2") ? [0, true] : [nil, false], [waiting.last, waiting.include?(1)]
      assert_equal ENV.key?("RRTRACE_TEST_YJIT"), counters.key?("yjit_code_bytes")
    end
  end

  def test_an_idle_process_is_not_read
    assert_operator values(trace("sleep 0.5", "--events", "counters"))["rss_bytes"].size, :<, 12
  end

  def test_the_users_own_need_no_event
    trace = trace(<<~RUBY, "--events", "gc")
      Rrtrace.count("queue_depth", 12)
      Thread.new { Rrtrace.count(:queue_depth, -3) }.join
      Rrtrace.count("größe\\n", 1r / 4)
      [[nil, 1], ["a", "1"], ["a", nil]].each { |arguments| Rrtrace.count(*arguments) rescue puts $!.message }
    RUBY
    assert_equal({"queue_depth" => [12, -3], "größe\n" => [0.25]}, values(trace))
    assert_equal ["the name must be a String or a Symbol, not NilClass", "the value must be a number, not String",
      "the value must be a number, not NilClass"], trace.result.out.lines(chomp: true)
  end

  def test_a_saved_unit_has_counters_and_its_own_share_of_what_was_used
    result = api(<<~RUBY)
      Rrtrace.always_on(dir: "traces", slower_than: 0, engine: :hooks, listen: false)
      def make(count) = count.times { Object.new }
      def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      def other = Thread.new { make(30_000); nil until cpu > 0.1 }.join
      Rrtrace.capture(name: "mine") do
        began = cpu
        make(5000)
        other
        make(5000)
        print cpu - began
      end
    RUBY
    trace = read(Dir.glob("traces/*", base: dir).first)
    unit = trace.named("mine").first
    assert_in_delta 10_100, unit["allocations"], 100
    assert_in_delta Float(result.out), unit["cpu_ns"] / 1e9, 0.02
    assert_includes values(trace), "rss_bytes"
  end
end
