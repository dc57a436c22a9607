# frozen_string_literal: true

# How long it takes to record an empty script, against running it.
require_relative "support/bench"

File.write(Bench.path("empty.rb"), "")
rows = Bench.rubies.map do |ruby|
  runs = Bench.interleave({
    plain: Bench.command(ruby.path, "empty.rb", on: ruby),
    traced: Bench.command(ruby.path, Bench::EXE, "-o", "t.rrtrace", "empty.rb", on: ruby)
  }, rounds: 15)
  ratio = runs[:traced].median / runs[:plain].median
  Bench.target("Ruby #{ruby.series}: recording an empty script, times plain ruby", ratio, at_most: 2.5)
  [ruby.version, *runs.values.map { |samples| Bench.duration(samples.median) }, ratio]
end
Bench.table("An empty script (medians)", ["Ruby", "ruby empty.rb", "rrtrace -o FILE empty.rb", "ratio"], rows)
