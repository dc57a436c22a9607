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

requests = Bench.size(40, 2)
traces = [1, 10].to_h do |times|
  [times, {
    calls: record("calls-#{times}.rrtrace", requests * times),
    debug: record("debug-#{times}.rrtrace", requests * times, "--events", "calls,raises,defines", "--watch", "@last", "--target", "Page#price")
  }]
end

commands = {
  "report" => ->(calls:, **) { core("report", calls) },
  "explain" => ->(calls:, **) { core("explain", calls, "Shop#handle") },
  "diff" => ->(calls:, **) { core("diff", calls, calls) },
  "dump" => ->(calls:, **) { core("dump", calls) },
  "raises" => ->(calls:, **) { core("raises", calls) },
  "view --screenshot" => ->(calls:, **) { Bench.command(RbConfig.ruby, Bench::EXE, "view", calls, "--screenshot", "out.png", memory: true) }
}
%w[callers defines assigns].each { |name| commands[name] = ->(debug:, **) { core(name, debug) } }
%w[perfetto chrome speedscope firefox pprof folded].each do |format|
  commands["export #{format}"] = ->(calls:, **) { core("export", calls, "--format", format, "-o", "exported") }
end
commands.select! { |name, _| ENV["ONLY"].split(",").include?(name[/\w+/]) } if ENV["ONLY"]

events = traces.transform_values { |files| Bench.report(files[:calls])["events"] }
growth = events[10].fdiv(events[1])
rows = commands.map do |name, command|
  small, large = Bench.interleave(traces.transform_values { |files| command.call(**files) }, rounds: 2).values
  Bench.target("#{name}: growth in time, over growth in events", large.min / small.min / growth, at_most: 1.5)
  Bench.target("#{name}: growth in peak memory", large.min(:peak_bytes) / small.min(:peak_bytes), at_most: 3)
  [name, Bench.duration(small.min), Bench.duration(large.min), large.min / small.min,
    *[small, large].map { |samples| Bench.megabytes(samples.min(:peak_bytes)) }]
end
Bench.table("#{events[1]} events, then #{events[10]}", ["command", "time", "at 10x", "ratio", "peak memory", "at 10x"], rows)
