# frozen_string_literal: true

# How near the samples come to shares that are known. Each program times its own parts with the clock, in the very
# run that is sampled.
require_relative "support/bench"

File.write(Bench.path("shares.rb"), <<~'RUBY')
  require "rrtrace"
  require "zlib"

  def count(times) = (at = 0; at += 1 while at < times)

  # Up to a point of the clock's current millisecond, which is the timer's period.
  def until_phase(phase)
    ending = ((Measure.now * 1000 - phase).floor + 1 + phase) / 1000
    nil until Measure.now >= ending
  end

  LIST = Array.new(3000) { |n| n * 7919 % 3001 }
  TEXT = LIST.join(" ")
  PROGRAMS = {
    "long methods" => ["count(500_000)", "count(300_000)", "count(100_000)"],
    "short methods" => ["count(2500)", "count(1500)", "count(500)"],
    "in step with the timer" => ["until_phase(0.1)", "until_phase(0.4)", "until_phase(1.0)"],
    "Ruby and C" => ["count(30_000)", "LIST.sort", "Zlib.deflate(TEXT)"],
    "work and waits" => ["count(300_000)", "sleep(0.004)", "sleep(0.0005)"],
    "allocation" => ["2000.times { +'text' * 10 }", "TEXT.split", "count(20_000)"]
  }
  parts = PROGRAMS.fetch(ARGV[0]).each_with_index.map { |code, at| eval("def part#{at} = (#{code}; nil)") }
  spent = [0.0] * parts.size
  Rrtrace.trace(output: "t.rrtrace", events: :samples) do
    before = Measure.now
    ending = before + Float(ARGV[1])
    while before < ending
      parts.each_with_index do |part, at|
        send(part)
        now = Measure.now
        spent[at] += now - before
        before = now
      end
    end
  end
  parts.zip(spent) { |part, seconds| Measure.record(part, seconds / spent.sum) }
RUBY

PROGRAMS = File.read(Bench.path("shares.rb")).scan(/^ +"(.*)" => \[/).flatten
PARTS = %i[part0 part1 part2].freeze

# Each part's true share, and its share of all the sampled time.
def shares(program, ruby, flags)
  truth = Bench.ruby(*flags, "shares.rb", program, Bench.size(12, 0.2).to_s, on: ruby, yjit: false).call
  sampled = Bench.report("t.rrtrace")["sampled"]
  all = sampled.sum { |row| row["self_ns"] }.to_f
  PARTS.map { |part| [truth[part], sampled.select { |row| row["name"] == "Object##{part}" }.sum { |row| row["total_ns"] } / all] }
end

setups = Bench.rubies.map { |ruby| [ruby, []] } << [Bench.rubies.last, ["--yjit"]]
rows = setups.flat_map do |ruby, flags|
  name = ["Ruby #{ruby.series}", *flags].join(" ")
  PROGRAMS.map do |program|
    pairs = shares(program, ruby, flags)
    error = pairs.select { |truth, _| truth > 0.05 }.map { |truth, sampled| (sampled / truth - 1).abs }.max
    Bench.target("#{name}, #{program}: the largest error of a share", error, at_most: 0.1)
    [name, program, *pairs.transpose.map { |list| list.map { |share| format("%.1f%%", share * 100) }.join(", ") }, error]
  end
end
Bench.table("Known shares", ["Ruby", "program", "true", "sampled", "largest error"], rows)
