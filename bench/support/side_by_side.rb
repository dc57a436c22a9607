# frozen_string_literal: true

module Bench
  # Times several programs against each other on a machine whose speed swings. They all start, and then take
  # turns of some milliseconds while the rest are stopped, so each meets the same swings. A program's time is the
  # wall time of its turns. Whatever it has started, such as a collector, stops and goes on with it. Linux only.
  class SideBySide
    MEAN_TURN = 0.025

    # One program, which stops itself on both sides of its Measure.time.
    class Runner
      def initialize(command, name)
        @run = command.start(name, "BENCH_SIDE_BY_SIDE" => "1")
        @turns = []
        await_stop
        @pids = @run.pids
        signal(:STOP)
      end

      def done? = @run.recorded.key?(:ended)

      def take_turn(seconds)
        signal(:CONT)
        began = Bench.now
        sleep seconds
        signal(:STOP)
        await_stop
        @turns << [began, Bench.now]
      end

      def finish
        signal(:CONT)
        signal(:CONT) until (sample = @run.finish(Process::WUNTRACED))
        seconds = @turns.sum { |began, ended| [[ended, sample[:ended]].min - [began, sample[:began]].max, 0].max }
        sample.merge(seconds: seconds)
      end

      def kill = signal(:KILL)

      private

      def await_stop
        abort "a program that runs side by side must use Measure.time" if @run.finish(Process::WUNTRACED)
      end

      def signal(name)
        @pids.each do |pid|
          Process.kill(name, pid)
        rescue Errno::ESRCH
          next
        end
      end
    end

    # A first round with equal turns is thrown away. It tells how long each one's must be for all to end together.
    # `after_round` can look at the files that a round has left, before the next replaces them.
    def initialize(commands, rounds:, &after_round)
      @commands = commands
      @after_round = after_round
      last = round(commands.transform_values { {seconds: 1.0} })
      @rounds = Array.new(rounds) { last = round(last) }
    end

    # Each round's seconds by name.
    def seconds = @rounds.map { |samples| samples.transform_values { |sample| sample[:seconds] } }

    # The block gets one round's seconds. Gives the median of what it returns.
    def median(&) = Bench.median(seconds.map(&))

    def ratio(name, other) = median { |seconds| seconds[name] / seconds[other] }

    def ran?(name) = @commands.key?(name)

    def agree? = @rounds.flat_map(&:values).uniq { |sample| sample[:out] }.one?

    private

    def round(expected)
      runners = {}
      @commands.each_with_index { |(name, command), at| runners[name] = Runner.new(command, "runner#{at}") }
      scale = MEAN_TURN * expected.size / expected.sum { |_, sample| sample[:seconds] }
      until (going = runners.reject { |_, runner| runner.done? }).empty?
        going.each { |name, runner| runner.take_turn(expected[name][:seconds] * scale) }
      end
      runners.keys.to_h { |name| [name, runners.delete(name).finish] }.tap { @after_round&.call }
    ensure
      runners.each_value(&:kill)
    end
  end
end
