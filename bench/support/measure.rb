# frozen_string_literal: true

# The measured process's side of a benchmark. Bench.ruby preloads it, so it requires nothing.
module Measure
  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  # A figure of a process's memory: "VmRSS" is what is resident now, and "VmHWM" its peak.
  def self.bytes(field, pid = Process.pid) = File.read("/proc/#{pid}/status")[/^#{field}:\s*(\d+)/, 1].to_i * 1024

  # The number becomes `sample[name]` in the benchmark.
  def self.record(name, number) = File.write(ENV.fetch("BENCH_VALUES"), "#{name} #{number}\n", mode: "a")

  # Under its default name, the block's time replaces the whole process's, and the block is what Bench.side_by_side times.
  def self.time(name = :seconds, &work)
    return between_stops(&work) if name == :seconds && ENV["BENCH_SIDE_BY_SIDE"]
    began = now
    work.call.tap { record(name, now - began) }
  end

  def self.between_stops
    Process.kill(:STOP, Process.pid)
    began = now
    result = yield
    ended = now
    record(:began, began)
    record(:ended, ended)
    Process.kill(:STOP, Process.pid)
    result
  end
end
