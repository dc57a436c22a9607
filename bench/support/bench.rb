# frozen_string_literal: true

require "etc"
require "fileutils"
require "json"
require "shellwords"
require "tmpdir"
require_relative "../../setup/rubies"
require_relative "equipment"
require_relative "estimate"
require_relative "measure"
require_relative "runs"
require_relative "side_by_side"
require_relative "tables"

# What the benchmarks share. Variants run in fresh processes, in turn, and are compared as ratios:
#
#   runs = Bench.interleave({
#     "untraced" => Bench.under("untraced", Bench.workload("fib")),
#     "mine" => Bench.ruby("script.rb", on: Rubies.find("4.0"), yjit: true)
#   }, rounds: 5)
#   Bench.table("fib", %w[variant time], runs.map { |name, samples| [name, Bench.duration(samples.min)] })
#   Bench.target("mine against untraced", runs["mine"].min / runs["untraced"].min, at_most: 1.2)
#
# The targets are listed at exit, and a missed one makes the exit status 1. The environment chooses:
# QUICK=1 tiny sizes, to check that it all works; RUBIES=3.3,4.0; YJIT=1; REPEAT=3 times as many rounds.
module Bench
  ROOT = File.expand_path("../..", __dir__)
  LIB = File.join(ROOT, "lib")
  EXE = File.join(ROOT, "exe/rrtrace")
  CORE = File.join(ROOT, "libexec/rrtrace-core")

  class << self
    def quick? = ENV["QUICK"] == "1"

    def yjit? = ENV["YJIT"] == "1"

    def size(full, quick) = quick? ? quick : full

    # The Rubies that RUBIES names, or else these series, or else the one in use and the newest.
    def rubies(*series)
      series = ENV["RUBIES"].split(",") if ENV["RUBIES"]
      series.empty? ? Rubies.all.values_at(0, -1) : series.map { |wanted| Rubies.find(wanted) }
    end

    def workload(name) = File.join(ROOT, "bench/workloads/#{name}.rb")

    # A path in a folder that is removed at exit. Commands run in that folder.
    def path(name = ".")
      @dir ||= Dir.mktmpdir("rrtrace-bench").tap { |dir| at_exit { FileUtils.remove_entry(dir) } }
      File.expand_path(name, @dir)
    end

    # `memory: true` adds :peak_bytes to each sample. The options go to Process.spawn.
    def command(*argv, env: {}, on: Rubies.current, memory: false, **options)
      Command.new(argv, on.env.except("DISPLAY", "WAYLAND_DISPLAY").merge(env).compact, memory, options)
    end

    # Ruby with the gem on its load path and Measure loaded. `gems: true` adds Rails, puma and the profilers;
    # `baselines: true` lets it require "baselines".
    def ruby(*arguments, on: Rubies.current, yjit: yjit?, gems: false, baselines: false, env: {}, **options)
      flags = ["-I", LIB, "-r", File.join(__dir__, "measure.rb")]
      flags << "--yjit" if yjit
      flags << "-I#{Equipment.baselines(on)}" if baselines
      command(on.path, *flags, *arguments, env: (gems ? Equipment.gems(on) : {}).merge(env), on: on, **options)
    end

    # Times `script` under one of under.rb's tools. rrtrace records to `trace`.
    def under(tool, script, trace: path("t.rrtrace"), env: {}, gems: false, **options)
      ruby(File.join(__dir__, "under.rb"), tool, script, env: {"BENCH_TRACE" => trace}.merge(env),
        gems: gems || Equipment::GEMS.include?(tool), baselines: ["empty hooks", "clock only", "TracePoint"].include?(tool), **options)
    end

    # Gives Samples for each variant, which is a command or a lambda that returns a sample. Each round starts
    # with the next variant, so that none always follows the same one.
    def interleave(variants, rounds: 5)
      runs = variants.transform_values { Samples.new([]) }
      repeats(rounds).times do |round|
        variants.to_a.rotate(round).each { |name, variant| runs[name].list << variant.call }
      end
      runs
    end

    # For close comparisons of commands that use Measure.time.
    def side_by_side(commands, rounds:, &after_round) = SideBySide.new(commands, rounds: repeats(rounds), &after_round)

    def now = Measure.now

    def median(numbers) = numbers.sort.then { |sorted| (sorted[(sorted.size - 1) / 2] + sorted[sorted.size / 2]) / 2.0 }

    def report(trace) = JSON.parse(command(CORE, "report", trace, "--json").call[:out])

    def repeats(rounds) = size(rounds * Integer(ENV.fetch("REPEAT", 1)), 1)
  end
end
