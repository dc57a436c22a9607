# frozen_string_literal: true

# Whether Solidus, in the production mode on Ruby 4.0 with YJIT, is as fast after `rrtrace attach --events allocations`
# as before. Each set has two processes that take turns, and one of them is attached to. SETS is how many (6).
require_relative "support/bench"
require_relative "support/solidus"
require_relative "production/apps"
require_relative "production/variant"
require_relative "production/worker"

module Attach
  WARMING_PASSES = Bench.size(Production::APPS.fetch("solidus").warming_passes * 2, 1)
  ROUNDS = Bench.size(40, 1)
  PERIODS = ["before", "while attached", "just after", "later"].freeze

  class << self
    def run(count)
      Bench::Solidus.copy_database
      sets = Array.new(count) { run_set }
      ratios = PERIODS.drop(1).to_h { |period| [period, %i[total median].map { |figure| change(sets, period, figure) }] }
      Bench.table("A request's time against the other process's, over that ratio before", ["period", "all turns", "the median turn"], ratios.map(&:flatten))
      Bench.target("all turns, once the attach has left", ratios["later"].first, at_most: 1.02)
    end

    private

    def run_set
      pair = Array.new(2) { Thread.new { Production::Worker.boot("solidus", "always_on").warm(WARMING_PASSES) } }.map(&:value)
      PERIODS.zip([compare(pair), attached(pair.first) { compare(pair) }, compare(pair), compare(pair)]).to_h
    ensure
      pair&.each(&:kill)
    end

    def change(sets, period, figure)
      Bench::Estimate.of(sets) { |some| some.sum { |set| set[period][figure] } / some.sum { |set| set["before"][figure] } }
    end

    # The first one's time over the second's. The median leaves major GCs out, which make most of the total's noise.
    def compare(pair)
      rounds = Array.new(ROUNDS) { |round| pair.rotate(round).to_h { |worker| [worker, worker.ask(:turn, 1)[:wall]] }.values_at(*pair) }
      {total: rounds.transpose.map(&:sum).reduce(:/), median: Bench.median(rounds.map { |first, second| first / second })}
    end

    def attached(worker)
      trace = Bench.path("attached.rrtrace")
      command = Bench.ruby(Bench::EXE, "attach", worker.pid.to_s, "-o", trace, "--events", "allocations", on: Bench::Solidus.ruby)
      visitor = IO.popen(command.env, command.argv, unsetenv_others: true, err: %i[child out])
      said = worker.running { visitor.gets }
      worker.fail("it could not be attached to: #{said}") unless said&.include?("attached")
      result = yield
      Process.kill(:INT, visitor.pid)
      said = worker.running { visitor.read.tap { visitor.close } }
      worker.fail("the attach failed: #{said}") unless Process.last_status.success?
      worker.fail("no allocation was recorded") if JSON.parse(Bench.command(Bench::CORE, "memory", trace, "--json").call[:out])["allocated"].empty?
      result
    end
  end
end

Attach.run(Bench.size(Integer(ENV.fetch("SETS", 6)), 1))
