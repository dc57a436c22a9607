# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../support/program_generator"

class NestingTest < TestCase
  def test_generated_programs_give_their_call_trees
    [1, 2].each do |seed|
      program = ProgramGenerator.new(seed, methods: 350)
      [[], %w[--events calls], %w[--events calls,c_calls,blocks]].rotate(seed).first(2).each do |flags|
        trace = trace(program.source, *flags)
        trees = trace.outline { |row| row["kind"] == "call" && row["name"].match?(/\AObject#m\d+\z/) }
        assert_equal program.trees.sort, trees.sort, "seed #{seed}, #{flags.join(" ")}"
        assert_empty trace.calls.select { |row| row["open"] && row["name"].start_with?("Object#m") }
      end
    end
  end

  def test_a_recursive_call_whose_default_argument_raises_does_not_end_its_caller
    assert_equal [<<~TREE], trace(<<~RUBY).trees
      Object#climb
        Object#leaf
    TREE
      def leaf = nil
      def climb(n = raise("no")) = ((climb rescue nil); leaf)
      climb(1)
    RUBY
  end

  def test_a_lost_return_is_marked_as_cut
    trace = trace("def sink = sink\nbegin; sink; rescue SystemStackError; end\ndef after = nil\nafter", "--events", "calls")
    assert_operator trace.named("Object#sink").count { |row| row["cut"] }, :>, 1000
    assert_equal [[0, nil]], trace.named("Object#after").map { |row| row.values_at("depth", "cut") }
  end

  def test_starting_and_stopping_in_mid_stack
    result = api(<<~RUBY)
      $trace_on = -> { Rrtrace.start(output: "t.rrtrace") }
      $trace_off = -> { Rrtrace.stop }
      load #{File.join(ROOT, "test/scenarios/start_stop_other_frames.rb").dump}
    RUBY
    assert_equal "30\n", result.out
    trace = read("t.rrtrace")
    assert_equal ["#{"Client.work\n" * 4}Client.teardown\n  Client.disconnect\n"], trace.outline { |row| row["name"].start_with?("Client") }
    assert_equal %w[Client.disconnect Client.teardown], trace.calls.select { |row| row["open"] }.map { |row| row["name"] }.grep(/Client/)
    assert_empty trace.calls.map { |row| row["name"] }.grep(/Rrtrace/)
  end

  def test_the_trace_holds_only_the_programs_own_calls
    assert_equal ["Integer#chr"], trace("65.chr").calls.map { |row| row["name"] } - ["IO#set_encoding"]
  end
end
