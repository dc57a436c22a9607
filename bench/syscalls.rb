# frozen_string_literal: true

# What recording adds to a system call, against what it adds to a method call, with the collector running.
require_relative "support/bench"

# Tracing is switched on and off within one process, since the kernel's share varies more between processes
# than the whole of what is measured. Batches are short, so that some are never preempted, and go right round
# the ring, whose first lap faults its pages in. The pauses let the collector keep up: a dropped record would be cheaper than a real one.
File.write(Bench.path("loops.rb"), <<~'RUBY')
  require "rrtrace"
  def nothing = nil
  file = File.open(File::NULL, "w")
  count = Integer(ARGV[0])
  {fd: [:syscalls, 300, "file.syswrite('x')"], path: [:syscalls, 300, "File.exist?('loops.rb')"], method: [:calls, 3000, "nothing"]}.each do |name, (event, batches, code)|
    work = eval("-> { at = 0; (#{code}; at += 1) while at < count }")
    best = lambda do
      Array.new(batches) do |batch|
        sleep 0.002 if batch % 50 == 0
        Measure.now.then { |began| work.call.then { Measure.now - began } }
      end.min
    end
    Measure.record(:"#{name}_plain", best.call / count)
    Measure.record(:"#{name}_traced", Rrtrace.trace(output: "#{name}.rrtrace", events: [event], &best) / count)
  end
RUBY

KINDS = {method: "a method call", fd: "a system call on an fd (write)", path: "a system call on a path (stat)"}.freeze

rows = Bench.rubies.flat_map do |ruby|
  samples = Bench.interleave({loops: Bench.ruby("loops.rb", Bench.size(200, 5).to_s, on: ruby)}, rounds: 12)[:loops]
  KINDS.each_key { |kind| abort "records were dropped: is the machine busy?" if Bench.report("#{kind}.rrtrace")["dropped"] > 0 }
  added = KINDS.keys.to_h { |kind| [kind, samples.min(:"#{kind}_traced") - samples.min(:"#{kind}_plain")] }
  KINDS.map do |kind, words|
    ratio = added[kind] / added[:method]
    Bench.target("Ruby #{ruby.series}: #{words}, in traced method calls", ratio, at_most: 3) unless kind == :method
    [ruby.version, words, Bench.duration(samples.min(:"#{kind}_plain")), Bench.duration(added[kind]), ratio]
  end
end
Bench.table("System calls", ["Ruby", "event", "untraced", "added by tracing", "in method calls"], rows)
