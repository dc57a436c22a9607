# frozen_string_literal: true

require "test_helper"
require_relative "../export/readers"

class MemoryTest < TestCase
  include Readers

  def record(source, interval: 1, file: "t.rrtrace")
    succeed(rrtrace("--events", "allocations", "--allocation-interval", interval.to_s, "-o", file, write("program.rb", source)))
  end

  def text(*arguments) = succeed(execute(CORE, "memory", "t.rrtrace", *arguments)).out.force_encoding("UTF-8")

  def json(*arguments) = JSON.parse(text("--json", *arguments))

  def rows(list, *keys) = list.map { |row| row.merge("path" => row["path"] && File.basename(row["path"])).values_at(*keys) }

  def test_objects_in_a_gem_count_for_the_line_that_called_it
    write("gems/maker-1.0.0/lib/maker.rb", "module Maker\n  Part = Class.new\n  def self.make = Part.new\nend")
    record(<<~RUBY)
      require "./gems/maker-1.0.0/lib/maker"
      def few = 300.times { Maker.make }
      def many = $kept = Array.new(700) { Maker.make }
      few
      many
    RUBY
    parts = ->(list) { rows(list.select { |row| row["class"] == "Maker::Part" }, "method", "path", "line", "objects", "bytes") }
    report = json
    assert_equal [["block in Object#many", "program.rb", 3, 700, 28_000], ["block in Object#few", "program.rb", 2, 300, 12_000]], parts[report["allocated"]]
    assert_equal ["block in Object#many", "program.rb", 3, 700, 28_000], parts[report["retained"]].first
    assert_equal [["Maker.make", "maker.rb", 3, 1000, 40_000]], parts[json("--unfold")["allocated"]]
    assert_equal parts[json("--unfold")["allocated"]], parts[json("--path", "gems/**")["allocated"]]
    assert_includes report["classes"], {"class" => "Maker::Part", "objects" => 1000, "bytes" => 40_000}
    assert_in_delta 1000, report["gems"].find { |row| row["gem"] == "maker" }["objects"], 20
    assert_equal [false, 1], [report["estimated"], %w[allocated classes methods gems].map { |key| report[key].sum { |row| row["bytes"] } }.uniq.size]
    assert_match(/^ +700 +28.0 kB  Maker::Part +block in Object#many +program.rb:3$/, text)
    refute_includes text, "~"
  end

  CACHES = <<~RUBY
    filled, recent, leak = {}, {}, []
    20_000.times do |n|
      filled[n % 8000] ||= "x" * 100
      recent[n] = "x" * 100 and recent.size > 5000 and recent.shift
      leak << "x" * 100
      MAJOR
    end
    $all = [filled, recent, leak]
  RUBY

  def trends = rows(json["retained"].select { |row| row["class"] == "String" && row["bytes"] > 100_000 }, "line", "trend").sort

  def test_a_leak_is_told_from_caches
    record(CACHES.sub("MAJOR", "GC.start if n % 2000 == 0"))
    assert_equal [[3, "steady"], [4, "steady"], [5, "growing"]], trends
    assert_equal [["Array", "growing"], ["Hash", nil]], rows(json["retained"].select { |row| row["line"] == 1 }, "class", "trend").sort
    assert_match(/still growing.*\n  String from program.rb:5: (\S+ \S+ → ){4,}2.\d\d MB$/, text)
  end

  def test_estimates_are_marked_and_ages_show_a_leak_where_no_major_gc_ran
    record("GC.disable; #{CACHES.sub("MAJOR", "")}GC.enable", interval: 20)
    assert_equal [[3, "steady"], [4, "steady"], [5, "growing"]], trends
    assert_in_delta 20_000, json["retained"].find { |row| row["line"] == 5 }["objects"], 4000
    assert json["estimated"]
    assert_match(/\AAllocated: ~[\d,]+ objects of ~.*\nFigures with ~ are estimates, from one allocation in 20.$/, text)
  end

  def test_a_saved_unit_runs_no_gc_and_says_so
    result = api(<<~RUBY)
      Rrtrace.start(mode: :flight, events: [:allocations], allocation_interval: 1)
      $kept = Array.new(50) { Object.new }
      GC.start
      count = GC.count
      GC.disable
      Rrtrace.capture(slower_than: 0, dir: ".") { Array.new(7) { Object.new } }
      print GC.count - count
      File.rename(Dir["*.rrtrace"].first, "t.rrtrace")
    RUBY
    report = json
    assert_equal ["0", [[6, 7]], [[2, 50]]], [result.out, *%w[allocated retained].map { |key| rows(report[key].select { |row| row["class"] == "Object" }, "line", "objects") }]
    assert_includes text, "no GC was run for this count"
  end

  def test_what_probes_cannot_see_is_no_caveat_on_objects
    trace("Object.new", "--engine", "probes", "--events", "calls,allocations")

    assert_includes succeed(execute(CORE, "report", "t.rrtrace")).out, "Probes cannot see"
    refute_includes text, "Probes cannot see"
  end

  def test_pprof_reads_the_same_figures_and_timelines_leave_allocations_out
    trace("def make = Object.new\n$kept = Array.new(30) { make }\n12.times { make }", "--events", "calls,allocations", "--allocation-interval", "1")
    samples = pprof(export("t.rrtrace", "t.pprof"))
    types = %w[alloc_objects alloc_space inuse_objects inuse_space]
    kept = samples.select { |sample| sample.labels["class"] == "Object" && sample.lines.values_at(-1) == [2] }
    assert_equal [30, 1200, 30, 1200], types.map { |type| kept.sum { |sample| sample.values[type] } }
    assert_equal json.values_at("allocated", "retained").product(%w[objects bytes]).map { |list, key| list.sum { |row| row[key] } },
      types.map { |type| samples.sum { |sample| sample.values[type] } }
    assert_equal 42, samples.select { |sample| sample.stack.first == "Object#make" }.sum(&:calls)
    assert_equal %w[__metadata thread call], JSON.parse(File.read(path(export("t.rrtrace", "t.json"))))["traceEvents"].filter_map { |event| event["cat"] }.uniq
  end

  def test_diff_matches_by_class_and_method_though_lines_move
    record("def same = Object.new\ndef more = Object.new\n9.times { same }\n10.times { more }", file: "old.rrtrace")
    record("\ndef same = Object.new\ndef more = Object.new\n9.times { same }\n500.times { more }")
    diff = ->(*flags) { succeed(execute(CORE, "diff", "old.rrtrace", "t.rrtrace", *flags)).out }
    changes = JSON.parse(diff.call("--json"))["allocations"].select { |row| row["class"] == "Object" }
    assert_equal [["Object#more", 3, 10, 500, 400, 20_000]], rows(changes, "method", "line", "old_objects", "new_objects", "old_bytes", "new_bytes")
    assert_match(/^ +10 +500 +\+19.6 kB  Object +Object#more +program.rb:3$/, diff.call)
  end

  def test_a_trace_without_allocations_says_how_to_get_them
    trace("")
    result = execute(CORE, "memory", "t.rrtrace")
    assert_equal [1, "", "rrtrace: t.rrtrace holds no allocations: record it with --events allocations\n"], [result.code, result.out, result.err]
  end
end
