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
  # The clock is read inside the parts, so that next to none of the time that they are given is their caller's.
  SPENT = [0.0] * 3
  PROGRAMS.fetch(ARGV[0]).each_with_index do |code, at|
    eval("def part#{at}(before) = (#{code}; now = Measure.now; SPENT[#{at}] += now - before; now)")
  end

  def round(now) = part2(part1(part0(now)))

  def run(seconds)
    now = Measure.now
    ending = now + seconds
    now = round(round(round(round(now)))) while now < ending
  end

  seconds = Float(ARGV[1])
  (ARGV[2] == "sampled") ? Rrtrace.trace(output: "t.rrtrace", events: :samples) { run(seconds) } : run(seconds)
  SPENT.each_with_index { |spent, at| Measure.record("part#{at}", spent / SPENT.sum) }
RUBY

PROGRAMS = File.read(Bench.path("shares.rb")).scan(/^ +"(.*)" => \[/).flatten
PARTS = %i[part0 part1 part2].freeze

def true_shares(program, ruby, flags, how, seconds)
  Bench.ruby(*flags, "shares.rb", program, Bench.size(seconds, 0.2).to_s, how, on: ruby, yjit: false).call.values_at(*PARTS)
end

def sampled_shares
  rows = Bench.report("t.rrtrace")["sampled"]
  all = rows.sum { |row| row["self_ns"] }.to_f
  PARTS.map { |part| rows.select { |row| row["name"] == "Object##{part}" }.sum { |row| row["total_ns"] } / all }
end

setups = Bench.rubies.map { |ruby| [ruby, []] } << [Bench.rubies.last, ["--yjit"]]
rows = setups.flat_map do |ruby, flags|
  name = ["Ruby #{ruby.series}", *flags].join(" ")
  PROGRAMS.map do |program|
    untraced = true_shares(program, ruby, flags, "untraced", 2)
    truth = true_shares(program, ruby, flags, "sampled", 20)
    sampled = sampled_shares
    error = truth.zip(sampled).select { |share, _| share > 0.05 }.map { |share, estimate| (estimate / share - 1).abs }.max
    Bench.target("#{name}, #{program}: the largest error of a share", error, at_most: 0.1)
    [name, program, *[untraced, truth, sampled].map { |list| list.map { |share| format("%.1f%%", share * 100) }.join(", ") }, error]
  end
end
Bench.table("Known shares", ["Ruby", "program", "untraced", "while sampled", "by the samples", "largest error"], rows)
