# frozen_string_literal: true

# What recording adds to a system call, against what it adds to a method call, with the reader running.
require_relative "support/bench"

# Tracing is switched on and off within one process, since the kernel's share varies more between processes
# than the whole of what is measured.
File.write(Bench.path("loops.rb"), <<~'RUBY')
  require "rrtrace"
  def nothing = nil
  file = File.open(File::NULL, "w")
  count, turns = ARGV.map { |number| Integer(number) }
  {method: [:calls, "nothing"], fd: [:syscalls, "file.syswrite('x')"], path: [:syscalls, "File.exist?('loops.rb')"]}.reverse_each do |name, (event, code)|
    work = eval("-> { at = 0; (#{code}; at += 1) while at < count }")
    best = -> { Array.new(5) { Measure.now.then { |began| work.call.then { Measure.now - began } } }.min }
    plain, traced = Array.new(turns) { [best.call, Rrtrace.trace(output: "t.rrtrace", events: [event], &best)] }.transpose
    Measure.record(:"#{name}_plain", plain.min / count)
    Measure.record(:"#{name}_traced", traced.min / count)
  end
RUBY

KINDS = {method: "a method call", fd: "a system call on an fd (write)", path: "a system call on a path (stat)"}.freeze

rows = Bench.rubies.flat_map do |ruby|
  samples = Bench.interleave({loops: Bench.ruby("loops.rb", Bench.size(20_000, 100).to_s, Bench.size(3, 1).to_s, on: ruby)}, rounds: 3)[:loops]
  added = KINDS.keys.to_h { |kind| [kind, samples.min(:"#{kind}_traced") - samples.min(:"#{kind}_plain")] }
  KINDS.map do |kind, words|
    ratio = added[kind] / added[:method]
    Bench.target("Ruby #{ruby.series}: #{words}, in traced method calls", ratio, at_most: 3) unless kind == :method
    [ruby.version, words, Bench.duration(samples.min(:"#{kind}_plain")), Bench.duration(added[kind]), ratio]
  end
end
Bench.table("System calls", ["Ruby", "event", "untraced", "added by tracing", "in method calls"], rows)
