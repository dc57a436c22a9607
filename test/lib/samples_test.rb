# frozen_string_literal: true

require_relative "../test_helper"

# Samples beside other gems. test/ext/sources/samples_test.rb has the rest.
class SamplesBesideGemsTest < TestCase
  def seconds_under(trace, name)
    trace.of("sample").select { |row| row["stack"].any? { |frame| frame["name"] == name } }.sum { |row| row["weight_ns"] } / 1e9
  end

  def test_each_task_of_a_fiber_scheduler_has_its_own_stack
    trace = trace(<<~RUBY, "--events", "samples", env: BUNDLE)
      require "async"
      #{SPIN}
      def first_task = 5.times { spin(0.02); sleep 0.001 }
      def second_task = 5.times { spin(0.02); sleep 0.001 }
      Async { |task| [task.async { first_task }, task.async { second_task }].each(&:wait) }
    RUBY
    %w[first_task second_task].each { |name| assert_operator seconds_under(trace, "Object##{name}"), :>, 0.07 }
    assert_equal 1, trace.of("sample").map { |row| row["stack"].count { |frame| frame["name"].match?(/\AObject#\w+_task/) } }.max
  end

  def test_stackprof_runs_beside_the_sampler
    trace = trace(<<~RUBY, "--events", "samples", env: BUNDLE)
      require "stackprof"
      #{SPIN}
      frames = StackProf.run(mode: :wall, interval: 1000) { spin(0.2) }[:frames].values
      print frames.find { |frame| frame[:name] == "Object#spin" }[:total_samples]
    RUBY
    assert_operator Integer(trace.result.out), :>, 50
    assert_operator seconds_under(trace, "Object#spin"), :>, 0.15
  end
end
