# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

class ExplainTest < SketchCase
  SYNCHRONIZE = "Thread::Mutex#synchronize"

  def explain(method = "App#serve") = json("explain", "t.rrtrace", method)

  def words(method = "App#serve") = text("explain", "t.rrtrace", method)

  def outline(causes) = causes.map { |cause| [cause["name"], cause["kind"], *ms(cause, "extra")] }

  def deepest(cause) = cause["inside"]&.any? ? deepest(cause["inside"].first) : cause

  # Two calls of 1 ms, and from 2 ms on a third that also runs the block. Other threads start at 3 ms.
  def serve(others = {}, details = {}, &slow)
    sketch(**details) do
      thread("web") do
        2.times { call("App#serve") { call("App#usual", 1) } }
        call("App#serve") { call("App#usual", 1).then { instance_exec(&slow) } }
      end
      others.each { |name, steps| thread(name) { suspended(3).then { instance_exec(&steps) } } }
    end
  end

  def test_the_rare_callee_is_followed_down_to_its_system_call
    serve { call("App#rare", 2) { c_call("IO#read") { suspended { syscall("read", 100, fd: 7, result: 3) } } } }
    found = explain
    assert_equal ["App#serve", 3, 1, 103], [*found.values_at("method", "calls"), *ms(found, "median", "slowest")]
    assert_equal [["App#rare", "call", 102], ["App#usual", "call", 0]], outline(found["causes"])
    assert_equal [["IO#read", "c_call", 100], ["self", "call", 2]], outline(found["causes"][0]["inside"])
    assert_equal ["read", "syscall", 7], deepest(found["causes"][0]).values_at("name", "kind", "fd")
    assert_equal <<~TEXT, words
      App#serve: the slowest of 3 calls took 103 ms, and the median 1.00 ms.
      It began at 2.00 ms, on thread "web". The extra time:
         +100 ms  the system call read (fd 7) in App#rare (1 call, usually none) > IO#read
    TEXT
  end

  def test_gc_and_gvl_waits_are_taken_out_of_the_callee
    hog = proc { call("Job#run") { call("Job#setup", 5).then { call("Job#crunch") { c_call("Integer#times", 40) { c_call("Integer#+", 5) } } } } }
    serve("hog" => hog) { call("App#render") { ready { syscall("futex", 50) }.then { gc("major", 20, reason: "oldmalloc") }.then { work(3) } } }
    causes = explain["causes"]
    assert_equal [["ready", "state", 50], ["major", "gc", 20], ["App#render", "call", 3]], outline(causes.first(3))
    assert_equal 'thread "hog" in Job#run > Job#crunch', causes[0]["held_by"]
    assert_includes words, %(+50.0 ms  waiting for the GVL, held by thread "hog" in Job#run > Job#crunch\n  +20.0 ms  major GC (reason oldmalloc)\n)
  end

  def test_a_holder_with_no_one_long_method_is_named_by_its_largest
    serve("hog" => proc { [3, 4, 3].each_with_index { |ms, step| call("Job#step#{step}", ms) } }) { ready(10) }
    assert_equal 'thread "hog" in Job#step1', explain["causes"][0]["held_by"]
  end

  def test_gc_in_another_thread_counts_only_while_this_one_wants_the_gvl
    serve("janitor" => proc { call("Heap#tidy") { gc("major", 70) } }) { c_call("Kernel#sleep") { suspended(10).then { ready(60) } } }
    causes = explain["causes"]
    assert_equal [["major", "gc", 60], ["Kernel#sleep", "c_call", 10]], outline(causes.first(2))
    assert_includes words, 'major GC, run by thread "janitor" in Heap#tidy'
  end

  def test_a_lock_is_blamed_on_its_holder_and_not_on_other_waiters_or_locks
    others = {
      "refresher" => proc { call("Cache#refresh") { c_call(SYNCHRONIZE) { c_call("Kernel#sleep") { suspended(80) } } } },
      "waiter" => proc { call("Cache#peek") { c_call(SYNCHRONIZE) { suspended(80).then { work(1) } } } },
      "idler" => proc { call("Pool#take") { c_call(SYNCHRONIZE) { c_call("Thread::Mutex#sleep") { suspended(81) } } } },
      "logger" => proc { call("Log#write") { c_call("Monitor#synchronize") { c_call("IO#write") { suspended(81) } } } }
    }
    serve(others) { call("Cache#fetch") { c_call(SYNCHRONIZE) { suspended { syscall("futex", 82) } } } }
    assert_equal ["suspended", true, 'thread "refresher" in Cache#refresh'], deepest(explain["causes"][0]).values_at("name", "lock", "held_by")
    assert_match(/waiting for a lock in Cache#fetch .* > #{SYNCHRONIZE}, held by thread "refresher" in Cache#refresh$/o, words)
  end

  def test_lock_and_unlock
    holder = proc { call("Cache#refresh") { c_call("Thread::Mutex#lock").then { suspended(50) }.then { c_call("Thread::Mutex#unlock") } } }
    serve("refresher" => holder) { c_call("Thread::Mutex#lock") { suspended(51) } }
    assert_includes words, 'held by thread "refresher" in Cache#refresh'
  end

  def test_nobody_is_blamed_for_a_lock_on_slight_evidence
    serve("passer" => proc { suspended(20).then { call("Other#touch") { c_call(SYNCHRONIZE, 1) } } }) { c_call(SYNCHRONIZE) { suspended(50) } }
    refute_includes words, "held"
  end

  def test_ruby_3_1_waits_for_the_gvl_after_its_sleep_is_over
    serve({"hog" => proc { call("Job#crunch", 100) }}, {ruby: "3.1.2"}) do
      c_call("Kernel#sleep") { suspended { syscall("ppoll", 5).then { syscall("futex", 95) } } }
    end
    assert_equal [["ready", "state", 95], ["Kernel#sleep", "c_call", 5]], outline(explain["causes"].first(2))
    assert_match(/held by thread "hog" in Job#crunch$.*^Note: .*inferred/m, words)
  end

  def test_more_calls_than_usual_are_said
    script { [2, 2, 40].each { |rows| span("GET /posts") { rows.times { call("Post#author", 1) } } } }
    assert_includes words("GET /posts"), "+38.0 ms  running in Post#author (40 calls, usually 2)"
  end

  def test_time_switched_out_and_time_given_to_the_tracer
    serve { c_call("Enumerator#next") { other_fiber { call("Feed#each", 30) }.then { stall("ring full", 9) } } }
    assert_match(/\+30.0 ms  switched out for other fibers in Enumerator#next.*\+9.00 ms  waiting for the tracer/m, words)
  end

  def test_recursion_compares_outermost_calls
    script do
      walk = ->(depth) { call("Tree#walk", 1) { depth.zero? ? call("Tree#leaf", 1) : c_call("Array#each") { walk.call(depth - 1) } } }
      [1, 1, 9].each(&walk)
    end
    found = explain("Tree#walk")
    assert_equal [14, 3, 3, 11], [*found.values_at("calls", "outermost_calls"), *ms(found, "median", "slowest")]
    assert_equal ["self", "call", 8], outline(found["causes"]).first
  end

  def test_a_single_call_is_broken_down
    script { call("App#serve", 1, flag: :open) { call("App#load", 9) } }
    assert_equal [["App#load", "call", 9], ["self", "call", 1]], outline(explain["causes"])
    assert_match(/its only call took 10.0 ms.*only a part of it.* 9.00 ms  running in App#load\n.*1 call still open/m, words)
  end

  def test_a_deep_cause_is_reached_within_the_nesting_that_json_parsers_allow
    serve do
      dive = ->(depth) { depth.zero? ? call("Db#query") { syscall("ppoll", 90) } : call("Layer#{depth}#call", path: "/gems/rack-3.0/a.rb") { dive.call(depth - 1) } }
      dive.call(300)
    end
    assert_equal "ppoll", deepest(explain["causes"][0])["name"]
    assert_includes words, "ppoll in Layer300#call (1 call, usually none) > … > Db#query\n"
  end

  def test_causes_add_up_to_the_difference_in_random_overlapping_calls
    8.times do |seed|
      random = Random.new(seed)
      sketch(ruby: seed.odd? ? "3.1.2" : "4.0.0") { 3.times { thread { 9.times { call("App#serve") { improvise(random) } } } } }
      found = explain
      check = lambda do |causes, extra|
        extras = causes.map { |cause| cause["extra_ns"] }
        assert_equal [extra, extras.sort.reverse], [extras.sum, extras]
        causes.each { |cause| check.call(cause["inside"], cause["extra_ns"]) if cause["inside"]&.any? }
      end
      check.call(found["causes"], found["slowest_ns"] - found["median_ns"])
      assert_equal json("report", "t.rrtrace")["methods"].find { |row| row["name"] == "App#serve" }.values_at("p50_ns", "max_ns"), found.values_at("median_ns", "slowest_ns")
      assert_operator words.lines.size, :<=, 10
    end
  end

  def test_names_can_be_short_and_wrong_ones_get_suggestions
    script { %w[Shop::Order#total Cart#total Cart#empty?].each { |name| call(name, 1) } }
    assert_equal %w[Shop::Order#total Cart#empty?], ["Order#total", "empty?"].map { |name| explain(name)["method"] }
    assert_refused 1, "several methods named total; did you mean Shop::Order#total or Cart#total?", "explain", "t.rrtrace", "total"
    assert_refused 1, "no method or span named Cart#totla; did you mean Cart#total", "explain", "t.rrtrace", "Cart#totla"
    assert_refused 1, "did you mean Cart#empty?", "explain", "t.rrtrace", "Cart.empty"
    assert_refused 1, "`rrtrace report` lists", "explain", "t.rrtrace", "zebra"
    assert_refused 2, "FILE METHOD", "explain", "t.rrtrace"
  end

  def test_users_text_is_escaped
    serve("a\e[2J" => proc { call("b\e[2J", 9) }) { ready(9).then { call("c\e[2J") { syscall("open", 9, path: "d\e[2J") } } }
    assert_equal %w[a b c d], words.scan(/(\w)\\u001B/).flatten.sort
  end
end
