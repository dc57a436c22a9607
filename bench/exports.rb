# frozen_string_literal: true

# How fast each export is, how large, and that its memory does not grow with the trace.
require_relative "support/bench"

def record(depth)
  File.write(Bench.path("fib.rb"), "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)\nfib(#{depth})\n")
  Bench.command(RbConfig.ruby, Bench::EXE, "-o", "#{depth}.rrtrace", "--events", "calls", "fib.rb").call
  "#{depth}.rrtrace"
end

small, large = [Bench.size(26, 12), Bench.size(31, 14)].map { |depth| record(depth) }
spans = Bench.report(large)["methods"].sum { |method| method["calls"] }

rows = %w[perfetto chrome speedscope firefox pprof folded].map do |format|
  export = ->(trace) { Bench.command(Bench::CORE, "export", trace, "-o", "#{trace}.out", "--format", format, memory: true) }
  runs = Bench.interleave({small: export[small], large: export[large]}, rounds: 3)
  peak = runs[:large].max(:peak_bytes)
  Bench.target("#{format}: memory for 11 times the calls, as a multiple", peak.fdiv(runs[:small].max(:peak_bytes)), at_most: 1.5)
  [format, spans / runs[:large].min / 1e6, File.size(Bench.path("#{large}.out")).fdiv(spans), Bench.megabytes(peak)]
end
Bench.table("Exporting #{spans} calls", ["format", "million calls a second", "bytes a call", "peak memory"], rows)
