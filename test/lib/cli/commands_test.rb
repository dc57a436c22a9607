# frozen_string_literal: true

require "net/http"
require_relative "../../test_helper"

# `rrtrace -- COMMAND`, on real tools, in an application whose Gemfile does not list rrtrace.
class CommandsTest < TestCase
  def bundle(*gems)
    write("Gemfile", gems.map { |name| "gem #{name.dump}\n" }.join)
    succeed(execute("bundle", "lock", "--local"))
  end

  def traced(*command) = [RUBY, EXE, "-o", "t.rrtrace", "--only", "*.{rb,ru}", "--only", "Rakefile", "--", *command]

  def test_rake_and_the_rubies_that_it_starts
    bundle("rake")
    write("child.rb", "def child = nil\n2.times { child }")
    write("Rakefile", "def build = ruby('child.rb')\ntask(:default) { build; build }")
    succeed(execute(*traced("bundle", "exec", "rake")))
    trace = read("t.rrtrace")
    assert_equal [[2], [2, 2]], %w[Object#build Object#child].map { |name| trace.matching(name).map { |row| row["pid"] }.tally.values }
  end

  def test_rspec_keeps_its_output_and_status
    bundle("rspec")
    write("a_spec.rb", "def total = 2\nRSpec.describe('sum') { it('adds') { expect(total).to eq 2 }; it('fails') { expect(total).to eq 3 } }")
    result = execute(*traced("bundle", "exec", "rspec", "a_spec.rb"))
    assert_equal [1, ""], [result.code, result.err]
    assert_includes result.out, "2 examples, 1 failure"
    assert_equal 2, read("t.rrtrace").stats("Object#total")["calls"]
  end

  def test_a_shell_that_runs_one_ruby_after_another
    write("step.rb", "def step = nil\nstep")
    succeed(execute(*traced("sh", "-c", "ruby step.rb; sleep 0.1; ruby step.rb")))
    assert_equal 2, read("t.rrtrace").matching("Object#step").map { |row| row["pid"] }.uniq.size
  end

  def test_clustered_puma
    bundle("puma", "rack")
    write("config.ru", "def handle = [200, {}, [Process.pid.to_s]]\nrun ->(env) { handle }")
    server = launch(*traced("bundle", "exec", "puma", "-w", "2", "-t", "2:2", "-b", "tcp://127.0.0.1:0"))
    port = wait_until("puma", timeout: 90) { server.out.scan("booted").size == 2 && server.out[/127\.0\.0\.1:(\d+)/, 1] }
    served = Array.new(4) { Thread.new { Array.new(10) { Net::HTTP.start("127.0.0.1", port, nil) { |http| http.get("/").body.to_i } } } }.flat_map(&:value)
    Process.kill(:INT, server.pid)
    server.finish
    trace = read("t.rrtrace")
    handled = trace.calls.select { |row| row["name"].end_with?("handle") }
    assert_equal served.tally, handled.map { |row| row["pid"] }.tally
    names = trace.named("start").to_h { |row| [row.values_at("pid", "thread"), row["thread_name"]] }
    handled.each { |row| assert_match(/\Apuma .*tp \d+/, names[row.values_at("pid", "thread")]) }
    assert_equal 0, trace.report["dropped"]
  end

  def test_the_async_gem
    trace = trace(<<~RUBY, "--only", "program.rb", env: BUNDLE)
      require "async"
      def pause = sleep(0.05)
      def job = (pause; pause)
      Async { |task| Array.new(50) { task.async { job } }.each(&:wait) }
    RUBY
    assert_equal({"Object#job\n  Object#pause\n  Object#pause\n" => 50}, trace.trees.tally)
    assert_equal 1, trace.calls.map { |row| row["thread"] }.uniq.size
    trace.named("Object#pause").each { |row| assert_operator row["away_ns"], :>, 0 }
  end
end
