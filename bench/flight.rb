# frozen_string_literal: true

# The flight recorder: what a reset and a save cost, how long a save holds up other threads, how much memory it takes,
# and whether a slow request outlives the buffer. A whole worker's memory is measured by bench/production.rb.
require_relative "support/bench"

File.write(Bench.path("costs.rb"), <<~'RUBY')
  require "rrtrace"
  def nothing = nil
  count = Integer(ARGV[0])
  repeat = ->(code) { eval("->(times) { at = 0; (#{code}; at += 1) while at < times }") }
  calls, resets, spans = ["nothing", "Rrtrace.reset", "Rrtrace.span('name', n: at) {}"].map(&repeat)
  best = ->(&work) { Array.new(5) { Measure.now.then { |began| work.call.then { Measure.now - began } } }.min }

  Measure.record(:stopped_span, best.call { spans.call(count) } / count)
  plain = best.call { calls.call(count) }
  Rrtrace.start(mode: :flight, events: %i[calls gc threads syscalls])
  calls.call(count * 25)
  Measure.record(:call, (best.call { calls.call(count) } - plain) / count)
  Measure.record(:reset, best.call { resets.call(count) } / count)
  Measure.record(:span, best.call { spans.call(count) } / count)
  {small: count / 200, large: count / 2, full: count * 25}.each do |name, size|
    Rrtrace.reset
    calls.call(size)
    Measure.record(name, best.call { Rrtrace.save("#{name}.rrtrace") })
  end
RUBY

# Each request brings new text, and now and then a thread, a fiber and a save: all that could pile up.
File.write(Bench.path("requests.rb"), <<~'RUBY')
  require "rrtrace"
  def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)
  Rrtrace.start(mode: :flight, buffer: 4 << 20)
  Integer(ARGV[0]).times do |number|
    Rrtrace.reset
    Rrtrace.span("GET /items/#{number}", number:) { File.exist?("item-#{number}").then { fib(6) } }
    Thread.new { Fiber.new { fib(3) }.resume }.join if number % 100 == 0
    Rrtrace.save("request.rrtrace") if number % 1000 == 0
  end
RUBY

# A server's threads: calls of their own, and spans with deep stacks. A file that is loaded can have probes.
File.write(Bench.path("work.rb"), <<~RUBY)
  def step = nil
  def nested(depth) = depth.zero? ? Rrtrace.span("query", sql: "SELECT * FROM items WHERE id = ?") { 20.times { step } } : nested(depth - 1)
  def work = nested(40)
RUBY

# Another thread keeps recording, and notes its longest pause from the start of a save until the file is there.
# It offers the GVL at each turn, or the saving thread would wait out its time slice.
File.write(Bench.path("pauses.rb"), <<~'RUBY')
  require "rrtrace"
  mode, megabytes, saves = ARGV[0], Float(ARGV[1]), Integer(ARGV[2])
  background = mode == "always_on"
  background ? Rrtrace.always_on(listen: false) : Rrtrace.start(mode: :flight, buffer: (megabytes * (1 << 20)).to_i)
  load "./work.rb"
  (megabytes * 4000).to_i.times { work }
  (megabytes * 4000).to_i.times { Rrtrace.mark("filling", text: "." * 100) }

  longest = 0.0
  Thread.new do
    last = Measure.now
    loop do
      work
      Thread.pass
      longest = [longest, -last + (last = Measure.now)].max
    end
  end
  pause = lambda do |&task|
    sleep 0.05
    longest = 0.0
    task.call
    Thread.pass
    longest
  end
  File.write("/proc/self/clear_refs", "5") # the peak starts again
  before = Measure.bytes("VmRSS")
  saves.times do |number|
    file, began, seconds = "pause-#{number}.rrtrace", nil, nil
    saving = pause.call do
      began = Measure.now
      Rrtrace::Flight.save(file, from: nil, wait: !background)
      sleep 0.002 until File.exist?(file)
      seconds = Measure.now - began
    end
    puts [saving, pause.call { sleep seconds }, seconds].join(" ")
    File.delete(file)
  end
  Measure.record(:more_bytes, Measure.bytes("VmHWM") - before)
RUBY

File.write(Bench.path("slow.rb"), <<~RUBY)
  require "rrtrace"
  Rrtrace.always_on(listen: false, dir: "slow", slower_than: 0)
  load "./work.rb"
  2.times { Thread.new { loop { work } } }
  timed = ->(name, &part) { Measure.time(name) { Rrtrace.span(name, &part) } }
  Rrtrace.capture do
    timed.call("request") { {"first" => 0.1, "second" => 0.6, "third" => 0.3}.each { |name, share| timed.call(name) { sleep share * Float(ARGV[0]) } } }
  end
RUBY

# Left to move its threshold, glibc lets Ruby 4.0's short-lived threads spread over 20 MB more, traced or not.
STEADY_MALLOC = {"MALLOC_MMAP_THRESHOLD_" => (128 << 10).to_s}.freeze

count = Bench.size(100_000, 200)
requests = Bench.size(10_000, 20)
costs = {call: "a traced method call", reset: "reset", span: "a span with one argument", stopped_span: "the same, when stopped",
         small: "a save of #{count / 200} calls", large: "a save of #{count / 2} calls", full: "a save of the whole 64 MiB buffer"}

cost_rows, memory_rows = Bench.rubies.map do |ruby|
  samples = Bench.interleave({costs: Bench.ruby("costs.rb", count.to_s, on: ruby)}, rounds: 1)[:costs]
  Bench.target("Ruby #{ruby.series}: reset, in traced method calls", samples.min(:reset) / samples.min(:call), at_most: 3)
  usual, long = [1, 10].map { |times| Bench.ruby("requests.rb", (requests * times).to_s, on: ruby, memory: true, env: STEADY_MALLOC).call[:peak_bytes] }
  Bench.target("Ruby #{ruby.series}: flight mode's peak memory, over a run ten times as long", long / usual, at_most: 1.1)
  [costs.map { |name, words| [ruby.version, words, Bench.duration(samples.min(name))] },
    [ruby.version, Bench.megabytes(usual), Bench.megabytes(long), long / usual]]
end.transpose
Bench.table("The flight recorder", %w[Ruby what time], cost_rows.flatten(1))
Bench.table("Its peak memory, with a 4 MiB buffer", ["Ruby", "#{requests} requests", "#{requests * 10} requests", "ratio"], memory_rows)

ruby = Bench.rubies.last
rows = {"64 MiB" => ["flight", 64], "512 MiB" => ["flight", 512], "always_on" => ["always_on", 12]}.map do |name, (mode, megabytes)|
  sample = Bench.ruby("pauses.rb", mode, Bench.size(megabytes, 4).to_s, Bench.size(9, 1).to_s, on: ruby, yjit: true, env: {"RRTRACE_CACHE" => Bench.path("cache")}).call
  saving, idle, seconds = sample[:out].lines.map { |line| line.split.map(&:to_f) }.transpose
  Bench.target("#{name}: ms of another thread's longest pause in a save", Bench.median(saving) * 1e3, at_most: 2)
  Bench.target("#{name}: memory that saves add, over the buffer's size", sample[:more_bytes] / (megabytes << 20), at_most: 0.5)
  [name, *[Bench.median(seconds), Bench.median(saving), saving.max, Bench.median(idle), idle.max].map { |time| Bench.duration(time) }, Bench.megabytes(sample[:more_bytes])]
end
Bench.table("Saves of a full buffer beside a busy thread, on Ruby #{ruby.version} with YJIT",
  ["buffer", "a save", "longest pause, median", "worst", "with no save, median", "worst", "more memory at the peak"], rows)

truth = Bench.ruby("slow.rb", Bench.size("30", "1"), on: ruby, yjit: true, env: {"RRTRACE_CACHE" => Bench.path("cache")}).call
names = %w[request first second third]
saved = Bench.command(Bench::CORE, "dump", *Dir[Bench.path("slow/*.rrtrace")]).call[:out].each_line.grep(/"name": ?"(#{names.join("|")})"/)
  .to_h { |line| JSON.parse(line).then { |row| [row["name"], row["duration_ns"] / 1e9] } }
Bench.table("A slow request beside two busy threads, under always_on", ["span", "by the program's clock", "in the trace"],
  names.map { |name| [name, Bench.duration(truth[name.to_sym]), saved[name] && Bench.duration(saved[name])] })
Bench.target("the slow request: its worst span's error, in percent", names.map { |name| (saved.fetch(name, 0) / truth[name.to_sym] - 1).abs * 100 }.max, at_most: 5)
