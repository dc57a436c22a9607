# frozen_string_literal: true

# The flight recorder: what a reset and a save cost, and whether memory stays flat.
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
