# frozen_string_literal: true

require_relative "worker"

module Production
  # From before Bundler's set-up until the application can serve.
  module Boot
    class << self
      def compare(app)
        warm = Bench.side_by_side(%w[untraced again always_on].to_h { |name| [name, command(app, name)] }, rounds: 3).seconds
        # An empty cache starts a compiling process, which side_by_side would neither stop nor charge for.
        cold = Bench.interleave({"untraced" => command(app, "untraced"), "always_on" => command(app, "always_on", cold: true)}, rounds: 3)
        pairs = cold.values.map(&:values).transpose.map { |seconds| cold.keys.zip(seconds).to_h }
        ratios = [ratio(warm, "again"), ratio(warm, "always_on"), ratio(pairs, "always_on")]
        Bench.table("Booting #{app}", ["untraced", "again", "always_on, warm cache", "always_on, empty cache"], [[Bench.duration(cold["untraced"].median), *ratios]])
        Bench.target("#{app}: boot with a warm cache", ratios[1], at_most: 1.03)
        Bench.target("#{app}: boot with an empty cache", ratios[2], at_most: 1.3)
      end

      private

      def command(app, variant, cold: false)
        emptying = "ENV['RRTRACE_CACHE'] += Process.pid.to_s; " if cold
        Worker.command(app, "#{emptying}Measure.time { server.boot(#{variant.dump}, 'traces') }")
      end

      def ratio(rounds, name) = Bench::Estimate.of(rounds) { |some| some.sum { |seconds| seconds[name] } / some.sum { |seconds| seconds["untraced"] } }
    end
  end
end
