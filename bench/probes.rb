# frozen_string_literal: true

# What probes cost under YJIT, with the flight recorder on and every method probed.
require_relative "support/bench"

RUBY = Bench.rubies("4.0").last
WORKLOADS = %w[activerecord_n_plus_one erb_pages http_threads yaml_roundtrip].freeze
FIB_ROUNDS = Bench.size(100, 1)
FIB_CALLS = FIB_ROUNDS * 57_313

FLIGHT = "require 'rrtrace/probes'; Rrtrace.start(mode: :flight)"
SETUPS = {
  "untraced" => "",
  "probes" => FLIGHT,
  "tiny leaves skipped" => "ENV['RRTRACE_SKIP_TINY'] = '1'; #{FLIGHT}",
  "stopped" => "require 'rrtrace/probes'"
}.freeze

# Fills the flight buffer once, as any server soon has, so that its first page faults are not timed.
File.write(Bench.path("wrap.rb"), "def wrap = itself\n2_000_000.times { wrap }\n")

def run(setup, script, env = {})
  Bench.ruby("-e", "#{setup}; load 'wrap.rb'; Measure.time { load ARGV.shift }", script, on: RUBY, yjit: true, gems: true,
    env: {"RRTRACE_CACHE" => Bench.path("cache"), **env})
end

def side_by_side(commands, **options) = Bench.side_by_side(commands, **options).tap { |runs| abort "The variants printed different results" unless runs.agree? }

def geometric_mean(ratios) = ratios.reduce(:*)**(1.0 / ratios.size)

fib = Bench.workload("fib")
size = {"ROUNDS" => FIB_ROUNDS.to_s}
floors = ["empty hooks", "clock only"].to_h { |tool| [tool, Bench.under(tool, fib, on: RUBY, yjit: true, env: {"C_CALLS" => "0", **size})] }
fibs = side_by_side({**SETUPS.except("tiny leaves skipped").transform_values { |setup| run(setup, fib, size) }, **floors}, rounds: 5)
added = ["probes", "stopped", *floors.keys].to_h { |name| [name, fibs.median { |seconds| seconds[name] - seconds["untraced"] } / FIB_CALLS] }
Bench.table("fib on Ruby #{RUBY.version} with YJIT", ["variant", "added to a call"], added.map { |name, seconds| [name, Bench.duration(seconds)] })
Bench.target("fib: ns that a probe adds to a call", added["probes"] * 1e9, at_most: 25)
Bench.target("fib: time that probes add, over what empty hooks add", added["probes"] / added["empty hooks"], at_most: 0.25)

# The first round, which does not count, fills the cache of probed code.
ratios = WORKLOADS.to_h do |name|
  runs = side_by_side(SETUPS.transform_values { |setup| run(setup, Bench.workload(name), "ROUNDS" => Bench.size(nil, "1")) }, rounds: 5)
  [name, SETUPS.except("untraced").to_h { |variant, _| [variant, runs.ratio(variant, "untraced")] }]
end
limits = {"probes" => 1.10, "tiny leaves skipped" => 1.05, "stopped" => 1.03}
means = limits.to_h { |variant, _| [variant, geometric_mean(ratios.values.map { |row| row[variant] })] }
Bench.table("Workloads on Ruby #{RUBY.version} with YJIT, as multiples of the untraced time", ["workload", *limits.keys],
  ratios.merge("geometric mean" => means).map { |name, row| [name, *row.values_at(*limits.keys)] })
limits.each { |variant, limit| Bench.target("workloads, #{variant}", means[variant], at_most: limit) }
