# frozen_string_literal: true

# How many records a second the collector takes from the ring into a file, against how many Ruby can produce.
# Each workload is recorded once, and its calls are then fed to the drain as fast as it takes them.
require_relative "support/bench"
require_relative "../rakelib/support/test_programs"

drain_rate = Dir.chdir(Bench::ROOT) do
  programs = TestPrograms.new("drain-rate", mains: "bench/support/drain_rate.c", flags: %w[-O2])
  programs.build
  File.expand_path(programs.program(programs.mains.first))
end

rounds = {"fib" => 10, "yaml_roundtrip" => 4, "erb_pages" => 50, "http_threads" => 100, "activerecord_n_plus_one" => 4}
produced = {}
variants = rounds.to_h do |name, count|
  trace = Bench.path("#{name}.rrtrace")
  recording = Bench.under("rrtrace", Bench.workload(name), trace: trace, gems: name.start_with?("activerecord"),
    env: {"ROUNDS" => Bench.size(count, 1).to_s}).call
  produced[name] = Bench.report(trace)["events"] / recording[:seconds] / 1e6
  [name, Bench.command(drain_rate, trace, Bench.size(20_000_000, 1).to_s, "drained.rrtrace")]
end

drained = Bench.interleave(variants, rounds: 7).transform_values { |samples| samples.values(:out).map { |out| Float(out) / 1e6 }.max }
Bench.table("Millions of records a second", ["workload", "Ruby produces", "the collector takes in", "ratio"],
  drained.map { |name, rate| [name, produced[name], rate, rate / produced[name]] })

# Either figure is enough to keep Ruby from waiting.
Bench.target("the collector's lowest rate: 50 million, or 3 times the fastest producer's", drained.values.min,
  at_least: [50.0, 3 * produced.values.max].min)
