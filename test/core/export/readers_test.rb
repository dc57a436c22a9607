# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "readers"

# Each format is loaded in its own outside reader, which must find the totals that `report` gives.
class ReadersTest < TestCase
  include Readers

  CALLS = %w[call c_call block].freeze

  # A stack format shows these as frames; `report` counts their time as the own time of the call above.
  def frame_of_no_call?(name) = !calls.key?(name)

  def setup
    FileUtils.cp(File.join(__dir__, "program.rb"), dir)
    @trace = read("t.rrtrace", succeed(rrtrace("-o", "t.rrtrace", "program.rb")))
    assert_equal 1201, calls["Object#dive"]
    assert_equal 6, calls.keys.grep(/semi;colon|quote"|new\nline|日本語|<T>|caf\\xE9/).size
  end

  def reported(key) = sums(@trace.report["methods"]) { |method| method[key] }

  def calls = @calls ||= reported("calls")

  def sums(rows, &value) = rows.group_by { |row| row["name"] }.transform_values { |group| group.sum(&value) }

  # The time of each name, with a slice inside another of its name counted once.
  def totals(slices)
    slices.group_by { |slice| [slice["name"], slice["pid"], slice["lane_name"].sub(/ \(from depth \d+\)/, "")] }
      .each_with_object(Hash.new(0)) do |((name, *), group), totals|
        group.sort_by { |slice| slice["start"] }.inject(0) do |covered, slice|
          ending = [slice["start"] + slice["duration"], covered].max
          totals[name] += ending - [slice["start"], covered].max
          ending
        end
      end
  end

  def assert_close(expected, actual)
    assert_equal expected.keys.sort, actual.keys.sort
    expected.each { |name, ns| assert_in_delta ns, actual[name], yield(name), name }
  end

  # JSON has times as floats in µs, so a reader may be 1 ns off at either end of each slice.
  def assert_timeline(slices, ns_off: 0)
    found = slices.select { |slice| CALLS.include?(slice["category"]) }
    assert_equal calls, sums(found) { 1 }
    assert_close(reported("total_ns"), totals(found)) { |name| ns_off * calls[name] }
    assert_equal @trace.rows.map { |row| row["kind"] }.tally, slices.map { |slice| slice["category"] }.tally.except("fiber")
    assert_equal @trace.rows.map { |row| row["pid"] }.uniq.sort, slices.map { |slice| slice["pid"] }.uniq.sort
    assert_details(slices.to_h { |slice| [slice["name"], slice] })
  end

  def assert_details(slices)
    args = ->(name) { slices.fetch(name)["args"].transform_values(&:to_s) }
    assert_operator args["render"], :>=, {"user" => "7", "ratio" => "0.5", "page" => "a\"b"}
    assert_operator args["cache cleared"], :>=, {"hits" => "-3"}
    assert_operator args["raise KeyError"], :>=, {"message" => "no such key", "line" => "10"}
    assert_equal "gc", slices.fetch("GC major")["category"]
    assert_match(/\(fiber \d+\)\z/, slices.fetch("Object#generate")["lane_name"])
    assert_includes slices.keys, "(switched out)"
  end

  def test_perfetto
    slices = perfetto(export("t.rrtrace", "t.pftrace"))
    assert_timeline slices
    assert_includes slices.map { |slice| slice["lane_name"] }, "the \"worker\""
    assert_equal "4", slices.find { |slice| slice["name"] == "Object#fib" }["args"]["source.line_number"]
  end

  def test_chrome_json_in_devtools = assert_timeline(devtools(export("t.rrtrace", "t.json")), ns_off: 2)

  # Each state ends just as the next begins, and about one such pair in four overlaps when it is added up as doubles.
  def test_devtools_keeps_states_that_touch
    states = trace("Array.new(2) { Thread.new { 60.times { sleep 0.0005 } } }.each(&:join)").of("state")
    assert_operator states.size, :>, 20
    assert_equal states.size, devtools(export("t.rrtrace", "t.json")).count { |slice| slice["category"] == "state" }
  end

  def test_chrome_json_in_perfetto = assert_timeline(perfetto(export("t.rrtrace", "t.json")), ns_off: 2)

  def test_speedscope
    profiles = speedscope(export("t.rrtrace", "t.speedscope.json"))
    frames = profiles.flat_map { |profile| profile["frames"] }.reject { |frame| frame_of_no_call?(frame["name"]) }
    assert_equal reported("total_ns"), sums(frames) { |frame| frame["total"] }
    assert_equal ["program.rb", 4], frames.find { |frame| frame["name"] == "Object#fib" }.then { |fib| [File.basename(fib["file"]), fib["line"]] }
    assert_includes profiles.map { |profile| profile["name"] }, "pid #{@trace.named("render").first["pid"]}: the \"worker\""
  end

  # What `report` gives as total time, less the time for which the fiber was switched out.
  def running_totals
    away = sums(@trace.calls) { |call| call.fetch("away_ns", 0) }
    reported("total_ns").to_h { |name, ns| [name, ns - away[name]] }
  end

  def test_firefox
    firefox(export("t.rrtrace", "t.firefox.json")) do |ask|
      threads = ask.call("thread", "list")["threads"]
      functions = threads.flat_map { |thread| ask.call("thread", "functions", "--thread", thread["threadHandle"], "--limit", "0")["functions"] }
      found = sums(functions.reject { |function| frame_of_no_call?(function["name"]) }) { |function| function["totalSamples"] * 1e6 }
      assert_close(running_totals, found) { 1 }
      assert_equal 2, threads.map { |thread| thread["pid"] }.uniq.size
      assert_includes threads.map { |thread| thread["name"] }, "the \"worker\""

      busiest = threads.max_by { |thread| thread["markerCount"] }["threadHandle"]
      markers = ask.call("thread", "markers", "--thread", busiest, "--list", "--limit", "0")["flatMarkers"].to_h { |marker| marker.values_at("name", "label") }
      assert_equal "hits: -3", markers["cache cleared"]
      assert_empty ["render", "GC major", "read", "raise KeyError"] - markers.keys
    end
  end

  def own_times(samples)
    samples.each_with_object(Hash.new(0)) do |(stack, ns), times|
      owner = stack.find { |name| !frame_of_no_call?(name) }
      times[owner] += ns if owner
    end
  end

  def test_pprof
    samples = pprof(export("t.rrtrace", "t.pprof"))
    assert_equal calls, samples.group_by { |sample| sample.stack.first }.transform_values { |group| group.sum(&:calls) }.slice(*calls.keys)
    assert_equal reported("self_ns"), own_times(samples.map { |sample| [sample.stack, sample.ns] })
    assert_equal running_totals["Object#dive"], samples.select { |sample| sample.stack.include?("Object#dive") }.sum(&:ns)
    assert_equal 1002, samples.map { |sample| sample.stack.size }.max
    assert_equal [@trace.named("Object#pay").first["pid"].to_s], samples.select { |sample| sample.stack.include?("Object#pay") }.map { |sample| sample.labels["pid"] }.uniq
    assert_equal [Etc.uname[:nodename]], samples.map { |sample| sample.labels["host"] }.uniq
  end

  def test_folded
    spelled = {"semi\\x3Bcolon 12" => "semi;colon 12", "new\\nline\\u001B[0m" => "new\nline\e[0m"}
    unescape = ->(name) { name.sub(Regexp.union(spelled.keys), spelled) }
    frames = speedscope(export("t.rrtrace", "t.folded")).first["frames"].to_h { |frame| [unescape[frame["name"]], frame["total"]] }
    # One call of `fib` is past the depth limit, where a frame no longer holds its callees.
    own = calls.keys.grep(/\AObject#/) - ["Object#fib"]
    assert_equal running_totals.slice(*own), frames.slice(*own)

    lines = File.readlines(path("t.folded"), chomp: true, encoding: "UTF-8").map { |line| line.rpartition(" ") }
    assert_equal reported("self_ns"), own_times(lines.map { |stack, _, ns| [stack.split(";").reverse.lazy.map(&unescape), Integer(ns)] })
  end
end
