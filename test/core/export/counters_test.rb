# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../support/sketch"
require_relative "readers"

# Values over time, in `dump` and as their real readers take the exports.
class CountersTest < SketchCase
  include Readers

  def setup
    sketch do
      thread("main") do
        counter("heap", 10)
        call("work", 2) { counter("load", 0.25) }
        work(1)
        counter("load", Float::NAN)
      end
      thread("other") do
        work(5)
        counter("heap", -3)
      end
    end
  end

  def test_dump_gives_each_value_and_no_fiber
    rows = text("dump", "t.rrtrace").lines.map { |line| JSON.parse(line) }.select { |row| row["kind"] == "counter" }
    assert_equal [["heap", 0, 10], ["load", 2 * MS, 0.25], ["load", 3 * MS, "NaN"], ["heap", 5 * MS, -3]],
      rows.map { |row| row.values_at("name", "start_ns", "value") }
    assert_equal [%w[kind name pid thread start_ns value]], rows.map(&:keys).uniq
  end

  def test_the_firefox_profiler_has_a_graph_for_each
    script { [7000, 9000, 8000].each { |bytes| counter("rss_bytes", bytes) && counter("load", bytes / 1e4) && call("work", 10) } }
    firefox(export("t.rrtrace", "t.firefox.json")) do |ask|
      assert_equal [["rss_bytes", "bytes", [7000, 9000, 8000]], ["load", "", [0.7, 0.9, 0.8]]],
        ask.call("counter", "list")["counters"].map { |counter| [*counter.values_at("label", "unit"), counter["graph"].map { |value| value.round(3) }.uniq] }.sort.reverse
    end
  end

  {"t.pftrace" => "", "t.json" => " value"}.each do |file, suffix|
    define_method(:"test_#{file}_has_one_counter_for_a_name_whichever_thread_set_it") do
      loaded = perfetto_tables(export("t.rrtrace", file, "--thread", "main"))
      assert_equal [["counter heap#{suffix}", 42, 0, "10.0"], ["counter load#{suffix}", 42, 2 * MS, "0.25"], ["counter heap#{suffix}", 42, 5 * MS, "-3.0"]],
        loaded["counters"].map { |row| row.values_at("name", "pid", "start", "value") }
      assert_equal 2, loaded["counters"].uniq { |row| row["track"] }.size
      assert_equal [["counter load", 3 * MS]], loaded["slices"].select { |row| row["category"] == "counter" }.map { |row| row.values_at("name", "start") }
    end
  end
end
