# frozen_string_literal: true

# What tracing adds to a program's time, beside the floor of empty hooks and beside other tools. rrtrace
# records its default events to a file, with its reader running. ONLY=fib,erb_pages picks workloads.
require_relative "support/bench"

Workload = Struct.new(:name, :rounds, :libraries, :c_calls) do
  def label = c_calls ? name : "#{name}, Ruby calls only"

  def under(tool, ruby)
    env = {"ROUNDS" => Bench.size(rounds, 1).to_s, "BENCH_PRELOAD" => libraries, "C_CALLS" => c_calls ? "1" : "0"}
    Bench.under(tool, Bench.workload(name), on: ruby, env: env, gems: libraries.include?("active_record"))
  end
end

WORKLOADS = [
  Workload.new("fib", 25, "", true),
  Workload.new("fib", 60, "", false),
  Workload.new("yaml_roundtrip", 8, "yaml zlib", true),
  Workload.new("erb_pages", 100, "erb time uri zlib", true),
  Workload.new("http_threads", 200, "json net/http socket zlib", true),
  Workload.new("activerecord_n_plus_one", 8, "active_record active_record/base sqlite3 zlib", true)
].select { |workload| !ENV["ONLY"] || ENV["ONLY"].split(",").include?(workload.name) }
TOOLS = ["untraced", "empty hooks", "rrtrace", "TracePoint", "ruby-prof", "stackprof", "vernier"].freeze

# One workload on one Ruby.
class Comparison
  attr_reader :label

  def initialize(workload, ruby)
    @label = "#{workload.label}, Ruby #{ruby.series}"
    @fib = workload.name == "fib"
    variants = tools(workload, ruby).to_h { |tool| [tool, workload.under(tool, ruby)] }
    record = variants.fetch("rrtrace")
    variants["rrtrace"] = -> { record.call.merge(read_trace) }
    # The close race, between rrtrace and the floor, gets more rounds than the rest.
    @runs = Bench.interleave(variants, rounds: 2)
    Bench.interleave(variants.slice(*TOOLS.first(3)), rounds: 3).each { |tool, samples| @runs[tool].list.concat(samples.list) }
    abort "#{label}: the tools changed the output" if @runs.values.flat_map { |samples| samples.values(:out) }.uniq.size > 1
  end

  def slowdowns = TOOLS.drop(1).map { |tool| @runs[tool] && @runs[tool].min / untraced }

  def untraced = @runs["untraced"].min

  def events = traced.median(:events).round

  def added_per_event(tool) = Bench.duration(added(tool) / events)

  # Infinite where noise hid the floor, so that it cannot pass for a met target.
  def over_floor = added("rrtrace") / [added("empty hooks"), 0.0].max

  def bytes_per_event = traced.median(:bytes) / events

  def dropped = traced.values(:dropped).sum

  def reading_speed = traced.min / traced.min(:report_seconds)

  def judge
    Bench.target("#{label}: added time, times the empty hooks'", over_floor, at_most: 1.15)
    Bench.target("#{label}: added time, times ruby-prof's", added("rrtrace") / added("ruby-prof"), at_most: 1 / 3.0) if @fib && @runs["ruby-prof"]
    Bench.target("#{label}: bytes an event", bytes_per_event, at_most: 1.5)
    Bench.target("#{label}: report, times as fast as recording", reading_speed, at_least: 3)
  end

  private

  def traced = @runs["rrtrace"]

  def added(tool) = @runs[tool].min - untraced

  # The profilers cannot leave C calls out.
  def tools(workload, ruby)
    return TOOLS.first(4) unless workload.c_calls
    (ruby == Rubies.current) ? TOOLS - ["vernier"] : TOOLS
  end

  def read_trace
    sample = Bench.command(Bench::CORE, "report", "t.rrtrace", "--json").call
    report = JSON.parse(sample[:out])
    {events: report["events"], dropped: report["dropped"], bytes: File.size(Bench.path("t.rrtrace")), report_seconds: sample[:seconds]}
  end
end

results = Bench.rubies.product(WORKLOADS).map { |ruby, workload| Comparison.new(workload, ruby) }

Bench.table("Run time, as a multiple of the untraced time (minima; stackprof and vernier sample)", ["workload", *TOOLS],
  results.map { |result| [result.label, Bench.duration(result.untraced), *result.slowdowns] })
Bench.table("For each event", ["workload", "events", "empty hooks add", "rrtrace adds", "ratio", "bytes", "dropped"],
  results.map do |result|
    [result.label, result.events, result.added_per_event("empty hooks"), result.added_per_event("rrtrace"),
      result.over_floor, result.bytes_per_event, result.dropped]
  end)
results.each(&:judge)
Bench.target("records dropped in all runs", results.sum(&:dropped), at_most: 0)
