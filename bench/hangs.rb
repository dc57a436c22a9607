# frozen_string_literal: true

# What `locks` adds to a free lock and `loads` to a small file, and how long reading all stacks holds the GVL.
require_relative "support/bench"

LOCKS = Bench.size(20_000_000, 1000)
FILES = Bench.size(3000, 20)
THREADS = Bench.size(100, 3)

File.write(Bench.path("locks.rb"), <<~RUBY)
  require "rrtrace"
  require "monitor"
  Rrtrace.start(mode: :flight, events: ARGV[0])
  lock = Object.const_get(ARGV[1]).new
  def take(lock) = lock.synchronize { 1 }
  Measure.time { #{LOCKS}.times { take(lock) } }
RUBY

# A load path as long as a large application's, with no Bootsnap.
FILES.times do |number|
  FileUtils.mkdir_p(Bench.path("gems/#{number % 200}/gem#{number % 200}"))
  File.write(Bench.path("gems/#{number % 200}/gem#{number % 200}/file#{number}.rb"), "")
end
File.write(Bench.path("loads.rb"), <<~RUBY)
  require "rrtrace"
  Rrtrace.start(mode: :flight, events: ARGV[0])
  $LOAD_PATH.unshift(*Dir[File.expand_path("gems/*")])
  Measure.time { #{FILES}.times { |number| require "gem\#{number % 200}/file\#{number}" } }
RUBY

File.write(Bench.path("stacks.rb"), <<~RUBY)
  require "rrtrace"
  Rrtrace.always_on(engine: :hooks, events: %i[samples threads], listen: false)
  def deep(depth) = depth.zero? ? sleep : deep(depth - 1)
  threads = Array.new(#{THREADS}) { Thread.new { deep(200) } }
  Thread.pass until threads.all?(&:stop?)
  Measure.time { Rrtrace::Native.sample_threads }
RUBY

def added(ruby, event, count, script, *arguments)
  commands = ["gc", "gc,#{event}"].to_h { |events| [events, Bench.ruby(script, events, *arguments, on: ruby)] }
  without, with = Bench.interleave(commands).values.map { |samples| samples.min / count }
  [without, with - without]
end

rows = Bench.rubies.flat_map do |ruby|
  locks = %w[Mutex Monitor].map do |sort|
    before, more = added(ruby, "locks", LOCKS, "locks.rb", sort)
    Bench.target("Ruby #{ruby.series}: ns added to a free #{sort}", more * 1e9, at_most: 15)
    ["#{sort}#synchronize", before, more]
  end
  before, more = added(ruby, "loads", FILES, "loads.rb")
  Bench.target("Ruby #{ruby.series}: µs added to a require", more * 1e6, at_most: 30)
  stacks = Bench.interleave({stacks: Bench.ruby("stacks.rb", on: ruby)})[:stacks].median
  Bench.target("Ruby #{ruby.series}: ms to sample #{THREADS} threads", stacks * 1e3, at_most: 2)
  [*locks, ["require", before, more], ["sampling #{THREADS} threads of 200 frames", 0, stacks]].map do |name, *seconds|
    [ruby.version, name, *seconds.map { |time| time.positive? ? Bench.duration(time) : "-" }]
  end
end
Bench.table("Locks, loads and stacks", ["Ruby", "what", "takes", "rrtrace adds"], rows)
