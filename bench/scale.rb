# frozen_string_literal: true

# Every command that reads a trace, on a usual one and on one ten times its size: time should grow in step
# with the size, and memory hardly at all. ONLY=report,dump picks commands.
require_relative "support/bench"

# The tour's threads, GC and system calls, and in each request some of everything that the debugging commands list.
File.write(Bench.path("program.rb"), <<~RUBY)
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

def record(name, requests, *flags)
  Bench.command(RbConfig.ruby, Bench::EXE, "-o", name, *flags, "program.rb", requests.to_s).call
  name
end

def core(*arguments) = Bench.command(Bench::CORE, *arguments, memory: true, out: File::NULL)

# Loading the shop makes half the events of the smaller trace, so ten times the size takes more than ten times the requests.
requests = Bench.size([30, 520], [2, 20])
debugging = %w[--events calls,raises,defines --watch @last --target Page#price]
calls = requests.map { |count| record("calls-#{count}.rrtrace", count) }
debug = requests.map { |count| record("debug-#{count}.rrtrace", count, *debugging) }

commands = {
  "report" => calls.map { |file| core("report", file) },
  "explain" => calls.map { |file| core("explain", file, "Shop#handle") },
  "diff" => calls.map { |file| core("diff", file, file) },
  "dump" => calls.map { |file| core("dump", file) },
  "raises" => calls.map { |file| core("raises", file) },
  **%w[callers defines assigns].to_h { |name| [name, debug.map { |file| core(name, file) }] },
  **%w[perfetto chrome speedscope firefox pprof folded].to_h do |format|
    ["export #{format}", calls.map { |file| core("export", file, "--format", format, "-o", "exported") }]
  end,
  "view --screenshot" => calls.map { |file| Bench.command(RbConfig.ruby, Bench::EXE, "view", file, "--screenshot", "out.png", memory: true) }
}
commands.select! { |name, _| ENV["ONLY"].split(",").include?(name[/\w+/]) } if ENV["ONLY"]
events = (calls + debug).to_h { |file| [file, Bench.report(file)["events"]] }

rows = commands.map do |name, pair|
  few, many = pair.map { |command| events.values_at(*command.argv).compact.first }
  small, large = Bench.interleave(%i[small large].zip(pair).to_h, rounds: 2).values
  Bench.target("#{name}: growth in time, over growth in events", large.min / small.min / many.fdiv(few), at_most: 1.5)
  Bench.target("#{name}: growth in peak memory", large.min(:peak_bytes) / small.min(:peak_bytes), at_most: 3)
  [name, "#{few} → #{many}", "#{Bench.duration(small.min)} → #{Bench.duration(large.min)}",
    [small, large].map { |samples| Bench.megabytes(samples.min(:peak_bytes)) }.join(" → ")]
end
Bench.table("A usual trace, and one about ten times its size", ["command", "events", "time", "peak memory"], rows)
