# frozen_string_literal: true

# What tracing adds to a program's time, beside the floors of any hook design and beside other tools. rrtrace
# records its default events to a file, with its collector running. ONLY=fib,erb_pages picks workloads.
require_relative "support/bench"

Workload = Struct.new(:name, :libraries, :c_calls) do
  def label = c_calls ? name : "#{name}, Ruby calls only"

  def under(tool, ruby)
    env = {"ROUNDS" => Bench.size(nil, "1"), "BENCH_PRELOAD" => libraries, "C_CALLS" => c_calls ? "1" : "0"}
    Bench.under(tool, Bench.workload(name), on: ruby, env: env, gems: libraries.include?("active_record"))
  end
end

WORKLOADS = [
  Workload.new("fib", "", true),
  Workload.new("fib", "", false),
  Workload.new("yaml_roundtrip", "yaml zlib", true),
  Workload.new("erb_pages", "erb time uri zlib", true),
  Workload.new("http_threads", "json net/http socket zlib", true),
  Workload.new("activerecord_n_plus_one", "active_record active_record/base sqlite3 zlib", true)
].select { |workload| !ENV["ONLY"] || ENV["ONLY"].split(",").include?(workload.name) }
CLOSE = ["empty hooks", "clock only", "rrtrace"].freeze
OTHERS = %w[TracePoint ruby-prof stackprof vernier].freeze

# One workload on one Ruby.
class Comparison
  attr_reader :label

  def initialize(workload, ruby)
    @label = "#{workload.label}, Ruby #{ruby.series}"
    @fib = workload.name == "fib"
    commands = ->(tools) { ["untraced", *tools].to_h { |tool| [tool, workload.under(tool, ruby)] } }
    @reports = Bench::Samples.new([])
    @close = Bench.side_by_side(commands[CLOSE], rounds: 3) { @reports.list << Bench.command(Bench::CORE, "report", "t.rrtrace", "--json").call }
    @others = Bench.side_by_side(commands[others(workload, ruby)], rounds: 1)
    abort "#{label}: the tools changed the output" unless @close.agree? && @others.agree?
    @counts = @reports.values(:out).map { |json| JSON.parse(json) }
    @bytes = File.size(Bench.path("t.rrtrace"))
  end

  def untraced = @close.median { |seconds| seconds["untraced"] }

  def slowdown(tool) = [@close, @others].find { |runs| runs.ran?(tool) }&.ratio(tool, "untraced")

  def events = @counts.last["events"]

  def dropped = @counts.sum { |counts| counts["dropped"] }

  def added_per_event(tool) = Bench.duration((slowdown(tool) - 1) * untraced / events)

  # Infinite where noise hid the floor, so that it cannot pass for a met target.
  def over_floor(tool) = @close.median { |seconds| (seconds[tool] - seconds["untraced"]) / [seconds["empty hooks"] - seconds["untraced"], 0.0].max }

  def bytes_per_event = @bytes.fdiv(events)

  def judge
    Bench.target("#{label}: added time, times the empty hooks'", over_floor("rrtrace"), at_most: 1.15)
    if @fib && slowdown("ruby-prof")
      Bench.target("#{label}: added time, times ruby-prof's", (slowdown("rrtrace") - 1) / (slowdown("ruby-prof") - 1), at_most: 1 / 3.0)
    end
    Bench.target("#{label}: bytes an event", bytes_per_event, at_most: 1.5)
    Bench.target("#{label}: report, times as fast as recording", slowdown("rrtrace") * untraced / @reports.median, at_least: 3)
  end

  private

  # The profilers cannot leave C calls out, and the bundle lacks vernier.
  def others(workload, ruby)
    return OTHERS.first(1) unless workload.c_calls
    (ruby == Rubies.current) ? OTHERS - ["vernier"] : OTHERS
  end
end

results = Bench.rubies.product(WORKLOADS).map { |ruby, workload| Comparison.new(workload, ruby) }

Bench.table("Run time, as a multiple of the untraced time (stackprof and vernier sample)", ["workload", "untraced", *CLOSE, *OTHERS],
  results.map { |result| [result.label, Bench.duration(result.untraced), *(CLOSE + OTHERS).map { |tool| result.slowdown(tool) }] })
Bench.table("Added time for each event, and as a multiple of the empty hooks'",
  ["workload", "events", *CLOSE, "clock only, ratio", "rrtrace, ratio", "bytes an event"],
  results.map do |result|
    [result.label, result.events, *CLOSE.map { |tool| result.added_per_event(tool) },
      result.over_floor("clock only"), result.over_floor("rrtrace"), result.bytes_per_event]
  end)
results.each(&:judge)
Bench.target("records dropped in all runs", results.sum(&:dropped), at_most: 0)
