# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

class ReportSamplesTest < SketchCase
  GEM = "/usr/lib/ruby/gems/3.4.0/gems/rack-3.1.0/lib/rack.rb"
  SERVE = "Rack#call #{GEM}:2"
  ESCAPE = "Rack.escape #{GEM}:30"

  def report(*flags) = json("report", "t.rrtrace", *flags)

  def rows(list, *fields) = list.map { |row| [*row.values_at("name", "line"), *ms(row, *fields)] }

  def request
    sketch do
      thread("main") do
        call("App#show") do
          6.times { sample(1, SERVE, "App#show /app/app.rb:8", "Array#each", ESCAPE, "String#gsub") }
          sample(1, SERVE, "App#show /app/app.rb:8", "Array#first")
          2.times { sample(1, SERVE, "App#show /app/app.rb:9") }
          sample(20, SERVE, "App#show /app/app.rb:10", "Kernel#sleep", suspended: true)
        end
      end
      thread("reaper") { sample(29, "Rack.reap #{GEM}:50", "Kernel#sleep", suspended: true) }
    end
  end

  def test_samples_stand_beside_exact_calls_and_never_among_them
    request
    all = report
    assert_equal [["App#show", 1, 29, 29]], rows(all["methods"], "self", "total")
    assert_equal [["Kernel#sleep", nil, 49, 49, 49], ["String#gsub", nil, 6, 6, 0], ["App#show", 10, 2, 29, 20]],
      rows(all["sampled"].first(3), "self", "total", "total_suspended")
    assert_equal [10, "/app/app.rb"], all["sampled"][2].values_at("samples", "path")
    assert_equal 58 * MS, all["sampled"].sum { |row| row["self_ns"] }
  end

  def test_the_text_says_that_they_are_estimates_and_keeps_waits_apart
    request
    out = text("report", "t.rrtrace")
    assert_includes out, "Estimated from 11 samples: threads ran for ~9.00 ms and waited for ~49.0 ms."
    assert_match(/~total +~self .*\n +6 +6.00 ms +6.00 ms +66.7% +String#gsub$/, out)
    assert_match(/waiting under your line.*\n +1 +20.0 ms +40.8% +app.rb:10 +Kernel#sleep\n\z/, out)
  end

  def test_gem_frames_fold_into_the_line_that_called_them
    request
    lines = report("--fold-gems")["sampled_lines"]
    assert_equal [["App#show", 8, 7 * MS, "Array#each", "String#gsub"], ["App#show", 9, 2 * MS, nil, nil]],
      lines.map { |row| row.values_at("name", "line", "ns", "callee", "mostly_in") }
    out = text("report", "t.rrtrace", "--fold-gems")
    assert_match(/7 +7.00 ms +77.8% +app.rb:8 +Array#each > … > String#gsub$/, out)
    refute_includes out, "running in method"
    assert_equal [[30, 6 * MS], [2, 3 * MS]], report("--path", "rack/**")["sampled_lines"].map { |row| row.values_at("line", "ns") }
  end

  def test_exact_calls_into_gems_fold_into_their_caller
    script do
      call("Rack#call", 1, path: GEM) do
        call("App#show", 2) { call("Rack.each", 4, path: GEM) { c_call("String#gsub", 8) { call("App#row", 16) } } }
      end
    end
    assert_equal [["App#row", 1, 16, 16], ["App#show", 1, 14, 30]], rows(report("--fold-gems")["methods"], "self", "total")
    assert_refused 2, "--fold-gems leaves no gems", "report", "t.rrtrace", "--fold-gems", "--by", "gem"
  end

  def test_random_stacks_give_the_sums_of_a_plain_count
    random = Random.new(5)
    samples = Array.new(300) { [random.rand(1..9), Array.new(random.rand(1..8)) { "m#{random.rand(6)} /app/a.rb:#{random.rand(1..3)}" }] }
    script { samples.each { |ms, frames| sample(ms, *frames) } }
    sampled = report["sampled"]
    assert_equal 6, sampled.size
    sampled.each do |row|
      under = samples.select { |_, frames| frames.any? { |frame| frame.start_with?(row["name"]) } }
      own = under.select { |_, frames| frames.last.start_with?(row["name"]) }
      assert_equal [under.size, under.sum(&:first), own.sum(&:first)], [row["samples"], *ms(row, "total", "self")]
    end
  end

  def test_gems_sorting_and_limits
    request
    assert_equal [["(core and C)", 56, 56], ["(application)", 2, 29], ["rack", 0, 58]],
      report("--by", "gem")["sampled_gems"].map { |row| [row["name"], *ms(row, "self", "total")] }
    assert_equal %w[Kernel#sleep App#show], report("--sort", "total", "--limit", "2")["sampled"].map { |row| row["name"] }
  end

  def test_a_trace_without_samples_has_an_empty_list
    script { call("f", 1) }
    assert_equal [], report["sampled"]
    refute_includes text("report", "t.rrtrace"), "Estimated"
  end
end
