# frozen_string_literal: true

require_relative "evidence"
require_relative "load"
require_relative "worker"

module Production
  # Runs one application's variants against each other. Two identical processes differ for as long as they live, so
  # more turns do not settle a ratio, but more processes do. A set is one new process of each variant, and they take
  # turns. Each set gives {variant => {part => what was measured}}.
  class Comparison
    # For each process, in seconds: how long a turn is, and how long all of them are.
    TIMES = {"process" => [0.1, 6.0], "puma" => [0.3, 4.5], "latency" => [1.5, 6.0]}.freeze
    # Of the latency's turns. It makes a save for each six seconds of serving, which is the default limit.
    SLOW_EVERY = 4
    # A boot leaves the heap the same each time, and a few thousand objects more or less can make major GCs several
    # times as frequent. So all the processes of a set first make up to this many, a new number for each set.
    MOST_BALLAST = 100_000
    # These must be in place before code is loaded or compiled, so a parent of forks has them too.
    EARLY_PIECES = %w[probes locks loads].freeze

    attr_reader :pages

    def initialize(app, variants, parts, forked:)
      @name, @app, @variants, @parts = app, APPS.fetch(app), variants, parts
      @random = Random.new(1)
      @parent = parent if forked
    end

    def run(count)
      Array.new(count) { |number| run_set(last: number == count - 1) }
    ensure
      @parent&.kill
    end

    private

    def warming_passes = Bench.size(@app.warming_passes, 1)

    def parent
      early = @variants.flat_map { |name| Variant.new(name).pieces } & EARLY_PIECES
      Worker.boot(@name, early.any? ? early.join("+") : "untraced").warm(warming_passes).tap do |parent|
        parent.ask(:stop_tracing)
        parent.ask(:turn, warming_passes / 2)
      end
    end

    def run_set(last:)
      workers = start
      @pass_seconds ||= Array.new(Bench.size(3, 1)) { workers.first.ask(:turn, 1)[:wall] }.min
      results = workers.to_h { |worker| [worker, {}] }
      (%w[process puma latency memory] & @parts).each do |part|
        send(part, workers).each { |worker, result| results[worker][part] = result }
      end
      @pages = workers.first.ask(:describe) if last
      at_once(workers) { |worker| Evidence.check(worker) }
      results.transform_keys { |worker| worker.variant.name }
    ensure
      workers&.each(&:kill)
    end

    # Forks of one parent would all meet their next major GC at the same request, so the parent moves on between sets.
    def start
      @parent&.ask(:turn, @random.rand(1..Bench.size(warming_passes / 4, 1)))
      forks = @parent && @variants.to_h { |name| [name, @parent.fork_as(name)] }
      ballast = @random.rand(MOST_BALLAST)
      at_once(@variants.shuffle(random: @random)) do |name|
        forks ? forks[name].warm(warming_passes / 2) : Worker.boot(@name, name, ballast:).warm(warming_passes)
      end.sort_by { |worker| @variants.index(worker.variant.name) }
    end

    # On all cores, for what is not timed.
    def at_once(items)
      queue = Queue.new(items).close
      Array.new(Etc.nprocessors) do
        Thread.new do
          Thread.current.report_on_exception = false
          results = []
          while (item = queue.pop)
            results << yield(item)
          end
          results
        end
      end.flat_map(&:value)
    end

    def process(workers) = take_turns("process", workers) { |worker, passes| worker.ask(:turn, passes) }

    def puma(workers) = take_turns("puma", workers) { |worker, passes| Load.new(worker, @app.pages).turn(passes) }

    def latency(workers)
      workers = workers.reject { |worker| Variant::PEERS.include?(worker.variant.name) }
      saved = workers.to_h { |worker| [worker, worker.saves] }
      turns = take_turns("latency", workers) { |worker, passes, round| Load.new(worker, @app.pages).turn(passes, slow: round&.modulo(SLOW_EVERY) == 0) }
      saving = workers.select { |worker| worker.variant.pieces.include?("rack") }
      saving.each { |worker| Evidence.await(worker, "it saved nothing under load") { (worker.saves - saved[worker]).any? } }
      turns.to_h { |worker, list| [worker, {latencies: list.flat_map { |turn| turn[:latencies] }, saves: (worker.saves - saved[worker]).size}] }
    end

    def memory(workers) = workers.to_h { |worker| [worker, {now: Measure.bytes("VmRSS", worker.pid), peak: Measure.bytes("VmHWM", worker.pid)}] }

    # The first turn is thrown away: it warms up what is new to the part, such as puma and its threads' connections.
    def take_turns(part, workers)
      turn_seconds, seconds = TIMES.fetch(part)
      passes = Bench.size((turn_seconds / @pass_seconds).round.clamp((part == "process") ? 1.. : 2..), 1)
      rounds = Bench.size((seconds / (passes * @pass_seconds)).round.clamp(2..), 1)
      first = (part == "process") ? 1 : Bench.size(@app.warming_passes / 4, 1)
      at_once(workers) { |worker| yield worker, first } unless part == "latency" && @parts.include?("puma")
      turns = workers.to_h { |worker| [worker, []] }
      rounds.times do |round|
        workers.shuffle(random: @random).each do |worker|
          turn = yield worker, passes, round
          worker.fail("it answered #{turn[:statuses]}") unless turn[:statuses] == {200 => passes * @app.pages.size}
          turns[worker] << turn.merge(requests: passes * @app.pages.size)
        end
      end
      turns
    end
  end
end
