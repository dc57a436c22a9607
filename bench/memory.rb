# frozen_string_literal: true

# Allocations on Solidus, on Ruby 4.0 with YJIT, beside memory_profiler, stackprof and vernier. On the other Rubies,
# the counts of two smaller programs. ONLY picks from the parts: counts, all, cost and estimates.
require_relative "support/bench"
require_relative "support/solidus"

module Memory
  PARTS = %w[counts all cost estimates].freeze
  SUBJECT = File.join(__dir__, "memory/subject.rb")

  class << self
    def run(parts)
      abort "ONLY takes #{PARTS.join(", ")}." unless (parts - PARTS).empty?
      Bench::Solidus.copy_database
      results = measure("solidus", parts, on: Bench::Solidus.ruby, env: Bench::Solidus.gems)
      parts.each { |part| send(part, results.fetch(part)) }
    end

    private

    def measure(program, parts, on:, env: {})
      env = env.merge("MEMORY_PROFILER" => profiler, "BENCH_CORE" => Bench::CORE)
      command = Bench.ruby(SUBJECT, program, *parts, on:, yjit: false, baselines: parts.include?("cost"), env:)
      command.call
      JSON.parse(File.read(Bench.path("results.json")))
    end

    # It is written in Ruby alone, so one copy serves every Ruby.
    def profiler
      @profiler ||= Bench.command("bundle", "info", "memory_profiler", "--path", env: {"BUNDLE_GEMFILE" => File.join(Bench::ROOT, "Gemfile")}).call[:out].chomp
    end

    def counts(solidus)
      results = Bench.rubies(*Rubies.all.map(&:series)).product(%w[erb_pages yaml_roundtrip]).to_h do |ruby, name|
        [[ruby.version, name], measure(Bench.workload(name), ["counts"], on: ruby, env: {"ROUNDS" => "5"}).fetch("counts")]
      end
      results[[Bench::Solidus.ruby.version, "solidus"]] = solidus
      rows = results.map { |key, result| [*key, *result.values_at("objects", "lines"), result["different"].size] }
      Bench.table("Counts by line, with both tools recording one run", ["Ruby", "program", "objects", "lines", "lines that differ"], rows)
      different = results.flat_map { |key, result| result["different"].map { |row| [*key, *row] } }
      Bench.table("Lines that differ", %w[Ruby program line memory_profiler rrtrace], different) if different.any?
      Bench.target("lines whose count differs from memory_profiler's", different.size, at_most: 0)
    end

    def all(results)
      ours, theirs = results.values_at("rrtrace", "memory_profiler")
      Bench.table("Every allocation, from the start to the report", ["tool", "time", "more memory"],
        results.map { |name, result| [name, Bench.duration(result["seconds"]), Bench.megabytes(result["bytes"])] })
      Bench.target("time against memory_profiler", ours["seconds"] / theirs["seconds"], at_most: 0.2)
      Bench.target("memory against memory_profiler", ours["bytes"].fdiv(theirs["bytes"]), at_most: 0.2)
    end

    def cost(rounds)
      ratio = ->(name, other) { Bench::Estimate.of(rounds) { |some| some.sum { |round| round[name] } / some.sum { |round| round[other] } } }
      Bench.table("One allocation in 500", ["tool", "against untraced"], rounds.first.keys.drop(1).map { |name| [name, ratio.call(name, "untraced")] })
      Bench.target("against a hook that does nothing", ratio.call("rrtrace", "empty hook"), at_most: 1.05)
      %w[stackprof vernier].each { |peer| Bench.target("against #{peer}", ratio.call("rrtrace", peer), at_most: 1.0) }
    end

    def estimates(sites)
      Bench.table("The ten largest sites, in objects for each pass", %w[site exact estimated], sites)
      Bench.target("largest error of those, in percent", sites.map { |_, exact, estimated| 100 * (estimated - exact).abs / exact }.max, at_most: 10)
    end
  end
end

Memory.run(ENV["ONLY"]&.split(",") || Memory::PARTS)
