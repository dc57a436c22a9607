# frozen_string_literal: true

require "test_helper"

# Every command that reads a trace, on a real one that was cut short or had a byte changed.
class DamagedTraceTest < TestCase
  PROGRAM = <<~RUBY
    class Till
      def tick = 1
      def sale(number)
        @last = number
        Rrtrace.span("sale", method: "GET", path: "/") { 2000.times { tick } }
        Integer("none") rescue nil
      end
      def day = 60.times { |number| sale(number) }
    end
    Till.new.day
  RUBY

  COMMANDS = [
    %w[report], %w[report --json], %w[explain sale], %w[explain sale --json], %w[diff t.rrtrace], %w[raises], %w[callers sale],
    %w[defines], %w[assigns], %w[dump],
    *%w[perfetto chrome speedscope firefox pprof folded].map { |format| %W[export -o - --format #{format}] }
  ].freeze

  def setup
    @whole = trace(PROGRAM, "--events", "calls,raises,defines", "--watch", "@last").bytes
  end

  def cut(share) = write("bad.rrtrace", @whole[0, @whole.size * share])

  def flip(share) = write("bad.rrtrace", @whole.dup.tap { |bytes| bytes.setbyte(bytes.size * share, bytes.getbyte(bytes.size * share) ^ 4) })

  def assert_all_answer_and_warn
    COMMANDS.each do |word, *rest|
      result = succeed(execute(CORE, word, "bad.rrtrace", *rest))
      assert_match(/^rrtrace: warning: bad.rrtrace: /, result.err, [word, *rest].join(" "))
    end
    assert_includes 1...120_000, read("bad.rrtrace").stats("Till#tick")["calls"]
    assert_match(/bad.rrtrace has gaps/, execute(CORE, "diff", "t.rrtrace", "bad.rrtrace", "--fail-over", "10").err)
  end

  def test_a_cut_file
    cut(0.6)
    assert_all_answer_and_warn
  end

  def test_a_changed_byte
    flip(0.45)
    assert_all_answer_and_warn
  end

  def test_a_refusal_says_that_the_file_is_cut
    cut(0.6)
    [%w[export -o out.json --from 1000s], %w[explain missing], %w[callers missing], %w[defines missing], %w[assigns @missing]].each do |word, *rest|
      result = execute(CORE, word, "bad.rrtrace", *rest)
      assert_equal 1, result.code
      assert_match(/^rrtrace: warning: bad.rrtrace: /, result.err, word)
    end
  end
end
