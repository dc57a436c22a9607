# frozen_string_literal: true

# The measured process's side of a benchmark. Bench.ruby preloads it, so it requires nothing.
module Measure
  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  # The number becomes `sample[name]` in the benchmark.
  def self.record(name, number) = File.write(ENV.fetch("BENCH_VALUES"), "#{name} #{number}\n", mode: "a")

  # Under its default name, the block's time replaces the whole process's.
  def self.time(name = :seconds)
    began = now
    yield.tap { record(name, now - began) }
  end
end
