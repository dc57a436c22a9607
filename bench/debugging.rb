# frozen_string_literal: true

# What the debugging questions cost a program that seldom gives them anything to record.
require_relative "support/bench"

LINES = "a :line TracePoint"

File.write(Bench.path("ledger.rb"), <<~'RUBY')
  class Ledger
    attr_accessor :state

    def fib(n)
      return n if n < 2
      fib(n - 1) + fib(n - 2)
    end

    def words(n) = Array.new(n) { |at| "entry #{at}" }.group_by(&:size).sum { |_, group| group.join.size }

    def round
      @state = :busy
      fib(22) + words(3000) + (Integer("none") rescue 0)
    ensure
      self.state = :idle
    end

    def close = nil
  end

  ledger = Ledger.new
  10.times { ledger.round }
  Measure.time { Integer(ENV.fetch("ROUNDS")).times { ledger.round } }
  ledger.close
RUBY

File.write(Bench.path("ask.rb"), <<~RUBY)
  require "rrtrace"
  case ARGV.first
  when "raises" then Rrtrace.start(output: "\#{ARGV.first}.rrtrace", events: [:raises])
  when "a cold target" then Rrtrace.start(output: "\#{ARGV.first}.rrtrace", events: [], target: "Ledger#close")
  when "watch" then Rrtrace.start(output: "\#{ARGV.first}.rrtrace", events: [], watch: "@state")
  when #{LINES.dump}
    last = nil
    changes = []
    TracePoint.new(:line) do |event|
      next unless event.self.instance_variable_defined?(:@state)
      value = event.self.instance_variable_get(:@state)
      changes << [event.path, event.lineno, last = value] unless value.equal?(last)
    end.enable
  end
  load "./ledger.rb"
RUBY

def side_by_side(ruby, yjit, variants, rounds)
  env = {"ROUNDS" => Bench.size(rounds, 2).to_s}
  Bench.side_by_side(["untraced", *variants].to_h { |name| [name, Bench.ruby("ask.rb", name, on: ruby, yjit: yjit, env: env)] }, rounds: 3)
end

rows = Bench.rubies.flat_map do |ruby|
  yjit = ruby.series >= "3.3"
  label = "Ruby #{ruby.series}#{" with YJIT" if yjit}"
  questions = ["raises", "a cold target", "watch"]
  light = side_by_side(ruby, yjit, questions, 300)
  heavy = side_by_side(ruby, yjit, ["watch", LINES], 50)
  ratios = questions.to_h { |name| [name, light.ratio(name, "untraced")] }.merge(LINES => heavy.ratio(LINES, "untraced"))
  questions.first(2).each { |name| Bench.target("#{label}: #{name}, times untraced", ratios[name], at_most: 1.05) } if yjit
  share = heavy.median { |seconds| (seconds["watch"] - seconds["untraced"]) / (seconds[LINES] - seconds["untraced"]) }
  Bench.target("#{label}: time added by --watch, over that by #{LINES}", share, at_most: 0.1)
  ratios.map { |name, ratio| [label, name, ratio] }
end
Bench.table("The debugging questions", ["Ruby", "question", "times untraced"], rows)
