# frozen_string_literal: true

# Every command that reads a trace, on a usual one and on one ten times its size: time should grow in step
# with the size, and memory hardly at all. Then the same on traces of extreme shapes, where memory may follow
# the methods, fibers or open calls. ONLY=report,dump picks commands.
require_relative "support/bench"

COMMANDS = {
  "report" => %w[report FILE],
  "explain" => %w[explain FILE Shop#handle],
  "why" => %w[why FILE],
  "memory" => %w[memory FILE],
  "diff" => %w[diff FILE FILE],
  "raises" => %w[raises FILE],
  "callers" => %w[callers FILE price],
  "defines" => %w[defines FILE],
  "assigns" => %w[assigns FILE],
  "dump" => %w[dump FILE],
  **%w[perfetto chrome speedscope firefox pprof folded].to_h { |format| ["export #{format}", %W[export FILE --format #{format} -o -]] },
  "view --screenshot" => %w[view FILE --screenshot out.png]
}.select { |_, words| ENV["ONLY"].nil? || ENV["ONLY"].split(",").include?(words.first) }

EVENTS = "calls,c_calls,gc,threads,syscalls,raises,defines,samples,allocations,counters"

# The tour's threads, GC and system calls, and in each request some of everything that the debugging commands list.
USUAL = <<~RUBY
  module Eventful
    def handle(request)
      @last = request
      singleton_class.define_method(:"latest_\#{request % 10}") { request }
      Integer("many", exception: true) rescue nil
      Rrtrace.span("request", number: request) { super }
    end
  end
  class Shop; prepend Eventful; end
  load #{File.join(Bench::ROOT, "examples/tour.rb").dump}
RUBY

SMALL_SHOP = <<~RUBY
  class Shop
    def price = 1
    def handle(number) = (@last = number; price)
    def descend(depth) = depth.zero? ? handle(0) : descend(depth - 1)
  end
  shop, count = Shop.new, Integer(ARGV[0])
RUBY

SHAPES = {
  "methods" => "count.times { |n| shop.send(Shop.class_eval(format('def m%d = handle(1)', n))) }",
  "threads" => "(count / 10).times { Thread.new { 10.times { |n| shop.handle(n) } }.join }",
  "fibers" => "count.times { |n| Fiber.new { shop.handle(n) }.resume }",
  "depth" => "shop.descend(count)",
  "distinct raises" => "count.times { |n| shop.handle(n); raise(n.to_s * 20) rescue nil }",
  "distinct spans" => "count.times { |n| Rrtrace.span('request', method: 'GET', path: n.to_s) { shop.handle(n) } }"
}

Result = Struct.new(:name, :small, :large, :growth) do
  def peaks = [small, large].map { |samples| samples.min(:peak_bytes) }
end

def record(source, size)
  File.write(Bench.path("program.rb"), source)
  Bench.command(RbConfig.ruby, Bench::EXE, "-o", "#{size}.rrtrace", "--events", EVENTS,
    "--watch", "@last", "program.rb", size.to_s, env: {"RUBY_THREAD_VM_STACK_SIZE" => ((64 << 20).to_s if source.include?("shop.descend"))}).call
  "#{size}.rrtrace"
end

def command(words, file)
  program = (words.first == "view") ? [RbConfig.ruby, Bench::EXE] : [Bench::CORE]
  Bench.command(*program, *words.map { |word| (word == "FILE") ? file : word }, memory: true, out: File::NULL)
end

# Gives the two traces' events as text, and a Result for each command.
def measure(source, sizes)
  files = sizes.map { |size| record(source, size) }
  few, many = files.map { |file| Bench.report(file)["events"] }
  results = COMMANDS.map do |name, words|
    small, large = Bench.interleave(files.to_h { |file| [file, command(words, file)] }, rounds: 2).values
    Result.new(name, small, large, large.min / small.min / many.fdiv(few))
  end
  ["#{few} → #{many}", results]
end

# Loading the shop makes half the events of the smaller trace, so ten times the size takes more than ten times the requests.
events, results = measure(USUAL, Bench.size([30, 680], [2, 20]))
rows = results.map do |result|
  Bench.target("#{result.name}: growth in time, over growth in events", result.growth, at_most: 1.5)
  Bench.target("#{result.name}: growth in peak memory", result.peaks.last / result.peaks.first, at_most: 3)
  [result.name, [result.small, result.large].map { |samples| Bench.duration(samples.min) }.join(" → "),
    result.peaks.map { |bytes| Bench.megabytes(bytes) }.join(" → ")]
end
Bench.table("A usual trace, and one about ten times its size: #{events} events", ["command", "time", "peak memory"], rows)

# The larger tables no longer fit the processor's caches, so the margin is wider. A square would make it 10.
rows = SHAPES.map do |shape, source|
  events, results = measure(SMALL_SHOP + source, Bench.size([10_000, 100_000], [100, 1000]))
  steepest, largest = results.max_by(&:growth), results.max_by { |result| result.peaks.last }
  Bench.target("#{shape}: the most growth in time, over growth in events", steepest.growth, at_most: 2.5)
  [shape, events, steepest.growth, steepest.name, Bench.megabytes(largest.peaks.last), largest.name]
end
Bench.table("Traces of extreme shapes", ["ten times the", "events", "most growth in time, over events", "in", "most memory", "in"], rows)
