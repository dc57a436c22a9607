# frozen_string_literal: true

module Production
  # The tables and targets of a Comparison. A ratio is against both untraced variants, and theirs against each other.
  class Results
    def initialize(app, sets, forked:)
      @name, @app, @sets = app, APPS.fetch(app), sets
      @about = "#{app}, #{sets.size} #{forked ? "forks" : "processes"} of each variant"
    end

    def pages(rows)
      Bench.table("The pages of #{@name}", ["page", "status", "queries", "cached queries", "best time"], rows.map { |*row, seconds| [*row, Bench.duration(seconds)] })
      abort "The heavy page has under #{@app.least_queries} queries" if rows.first[2] < @app.least_queries
    end

    def process = times("process", "in process")

    def puma = times("puma", "under puma")

    def latency
      rows = variants("latency").to_h do |name|
        all = of(@sets, name, "latency")
        latencies = all.flat_map { |one| one[:latencies] }
        ratio = ratio(name) { |sets, names| percentile(of(sets, names, "latency").flat_map { |one| one[:latencies] }, 0.99) }
        [name, [latencies.size, all.sum { |one| one[:saves] }, *[0.5, 0.99].map { |share| Bench.duration(percentile(latencies, share)) }, ratio]]
      end
      table("Latency under load, with a slow request each six seconds", ["requests", "saves", "p50", "p99", "p99, over untraced"], rows)
      Bench.target("#{@name}: p99 under load", rows["always_on"].last, at_most: 1.05) if rows.key?("always_on")
    end

    def memory
      megabytes = ->(sets, names, key) { of(sets, names, "memory").then { |all| all.sum { |one| one[key] } / 1e6 / all.size } }
      rows = variants("memory").to_h do |name|
        more = %i[now peak].map { |key| Bench::Estimate.of(@sets, digits: 1) { |sets| megabytes[sets, name, key] - megabytes[sets, baseline(name), key] } }
        [name, [format("%.1f", megabytes[@sets, name, :now]), *((name == "untraced") ? [nil, nil] : more)]]
      end
      table("A worker's resident memory at the end, in MB", ["memory", "more than untraced", "the same, at the peak"], rows)
      Bench.target("#{@name}: MB more for a worker", rows["always_on"][1], at_most: 32) if rows.key?("always_on")
    end

    private

    def variants(part) = @sets.first.select { |_, parts| parts.key?(part) }.keys

    def of(sets, names, part) = sets.flat_map { |set| set.values_at(*names).flat_map { |parts| [parts[part]].flatten } }

    def baseline(name) = (name == "again") ? "untraced" : Variant::UNTRACED

    def ratio(name, other = baseline(name))
      Bench::Estimate.of(@sets) { |sets| yield(sets, name) / yield(sets, other) } unless name == "untraced"
    end

    def percentile(numbers, share) = numbers.sort[(numbers.size * share).ceil - 1]

    def a_request(sets, names, part, key) = of(sets, names, part).then { |turns| turns.sum { |turn| turn[key] }.fdiv(turns.sum { |turn| turn[:requests] }) }

    # It leaves out rare costs such as a major GC, so it is steadier than the totals, and is no target.
    def median_turn(name, part)
      Bench::Estimate.of(@sets) do |sets|
        others = Array(baseline(name)).map { |other| of(sets, other, part) }.transpose
        Bench.median(of(sets, name, part).zip(others).map { |turn, beside| turn[:wall] * beside.size / beside.sum { |other| other[:wall] } })
      end
    end

    def times(part, where)
      cost = ->(key, *compared) { ratio(*compared) { |sets, names| a_request(sets, names, part, key) } }
      rows = variants(part).to_h do |name|
        [name, [Bench.duration(a_request(@sets, name, part, :wall)), cost[:wall, name], cost[:cpu, name], (median_turn(name, part) unless name == "untraced"),
          a_request(@sets, name, part, :objects).round, format("%.1f", 1000 * a_request(@sets, name, part, :major_gcs))]]
      end
      table("A request #{where}", ["time", "over untraced", "CPU of all threads", "time, median turn", "objects", "major GCs in 1,000"], rows)
      return unless rows.key?("always_on")
      Bench.target("#{@name}: a request #{where}", cost[:wall, "always_on"], at_most: @app.target)
      (rows.keys & %w[vernier stackprof]).each do |peer|
        Bench.target("#{@name}: the same, over #{peer}", cost[:wall, "always_on", peer], at_most: 1.0)
      end
    end

    def table(title, header, rows) = Bench.table("#{title} (#{@about})", ["variant", *header], rows.map(&:flatten))
  end
end
