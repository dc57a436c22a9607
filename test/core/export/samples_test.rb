# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../support/sketch"
require_relative "readers"

# Each format's own reader finds the sampled time, and finds it apart from the exact time.
class SamplesExportTest < SketchCase
  include Readers

  SERVE = "Rack#call /usr/lib/ruby/gems/3.4.0/gems/rack-3.1.0/lib/rack.rb:2"
  TOTALS = {"Rack#call" => 15, "App#show" => 15, "String#gsub" => 3, "Kernel#sleep" => 10}.freeze

  def setup
    script do
      span("GET /", args: {method: "GET", path: "/"}) do
        call("App#show") do
          sample(1, SERVE, "App#show /app/app.rb:8", "String#gsub")
          sample(1.25, SERVE, "App#show /app/app.rb:8", "String#gsub", weight_ns: MS)
          sample(0.75, SERVE, "App#show /app/app.rb:9", "String#gsub", weight_ns: MS)
          sample(10, SERVE, "App#show /app/app.rb:10", "Kernel#sleep", suspended: true)
          span("sql", stack: stack(SERVE, "App#show /app/app.rb:11", "Array#each")) { ready(5) }
          sample(2, SERVE, "App#show /app/app.rb:12")
        end
      end
    end
  end

  def assert_timeline(slices)
    sampled, exact = slices.partition { |slice| slice["lane_name"] == "main (sampled)" }
    assert_equal [["App#show", 0, 13], ["App#show", 18, 2], ["Kernel#sleep", 3, 10], ["Rack#call", 0, 13], ["Rack#call", 18, 2], ["String#gsub", 0, 3]],
      sampled.map { |slice| [slice["name"], slice["start"] / MS, slice["duration"].fdiv(MS)] }.sort
    assert_equal ["sample"], sampled.map { |slice| slice["category"] }.uniq
    assert_equal %w[call span state], exact.map { |slice| slice["category"] }.uniq.sort
    assert_equal ["/app/app.rb:11"], exact.find { |slice| slice["name"] == "sql" }["args"].select { |key, _| key.start_with?("callers") }.values.flatten
  end

  def test_perfetto = assert_timeline(perfetto(export("t.rrtrace", "t.pftrace")))

  def test_chrome = assert_timeline(devtools(export("t.rrtrace", "t.json")))

  def totals(profile) = profile["frames"].to_h { |frame| [frame["name"], frame["total"].fdiv(MS)] }

  def test_speedscope
    profiles = speedscope(export("t.rrtrace", "t.speedscope.json")).to_h { |profile| [profile["name"], totals(profile)] }
    assert_equal TOTALS.transform_values(&:to_f), profiles["main (sampled)"]
    assert_equal 20, profiles["main"]["App#show"]
  end

  def test_firefox
    firefox(export("t.rrtrace", "t.firefox.json")) do |ask|
      thread = ask.call("thread", "list")["threads"].find { |each| each["name"] == "main (sampled)" }
      functions = ask.call("thread", "functions", "--thread", thread["threadHandle"], "--limit", "0")["functions"]
      assert_equal TOTALS, functions.to_h { |function| function.values_at("name", "totalSamples") }
      assert_equal 0, thread["markerCount"]
    end
  end

  def test_pprof
    sampled, exact = pprof(export("t.rrtrace", "t.pprof")).partition { |sample| sample.values["samples"].positive? }
    assert_equal [[[0, 8, 2], 2, 2, 2], [[0, 9, 2], 1, 1, 1], [[0, 10, 2], 1, 0, 10], [[12, 2], 1, 2, 2]],
      sampled.map { |sample| [sample.lines, sample.values["samples"], *sample.values.values_at("sampled_running", "sampled_wall").map { |ns| ns / MS }] }
    assert_equal [[0, 0, "GET /"]], sampled.map { |sample| [sample.calls, sample.ns, sample.labels["request"]] }.uniq
    assert_equal [20 * MS, 0], [exact.sum(&:ns), exact.sum { |sample| sample.values["sampled_wall"] }]
  end

  def folded(*flags) = totals(speedscope(export("t.rrtrace", "t.folded", *flags)).first).transform_values(&:round)

  def test_folded_counts_no_time_twice
    assert_equal TOTALS.merge("(sampled)" => 15), folded
    assert_equal({"GET /" => 20, "App#show" => 20, "sql" => 5}, folded("--no-samples"))
    assert_equal "(sampled);Rack#call;App#show;Kernel#sleep #{4 * MS}\n", text("export", "t.rrtrace", "-o", "-", "--format", "folded", "--from", "5ms", "--to", "9ms")
  end

  def test_a_very_deep_stack_keeps_its_two_ends
    script { sample(1, *Array.new(1200) { |depth| "m#{depth}" }) }
    frames = text("export", "t.rrtrace", "-o", "-", "--format", "folded").split(/[; ](?!calls)/)
    assert_equal [1004, "m0", "m999", "(deeper calls)", "m1199"], [frames.size, frames[1], *frames[-4..-2]]
  end
end
