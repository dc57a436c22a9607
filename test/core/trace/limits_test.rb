# frozen_string_literal: true

require_relative "../../test_helper"
require "zlib"

class LimitsTest < TestCase
  MEMORY_CAP = 64 << 20

  def test_names_past_their_room_share_one_name_and_the_program_goes_on
    trace = trace(<<~'RUBY')
      def early = nil
      early
      3200.times { |n| Object.new.then { |o| o.define_singleton_method(name = :"#{n}#{"x" * 16_000}") {}.then { o.send(name) } } }
      def late = 7
      early
      p late
    RUBY
    assert_equal "7\n", trace.result.out
    assert_equal 2, trace.stats("Object#early")["calls"]
    named = trace.report["methods"].count { |method| method["name"].end_with?("x" * 16_000) }
    assert_in_delta (48 << 20) / 16_000, named, 50
    assert_equal 3200 - named + 1, trace.matching("(too many names)").count { |row| row["kind"] == "call" }
    assert_match(/Names filled their 48 MiB/, trace.report["notes"].join)
  end

  def test_notes_past_a_thousand_end_in_one_that_says_so
    notes = trace("1100.times { |n| Rrtrace::Native.note(:made_up, n.to_s) }").notes
    assert_equal 1001, notes.size
    assert_match(/later ones are missing/, notes.last)
  end

  def test_a_save_that_runs_out_of_memory_raises_and_the_program_goes_on
    result = api(<<~RUBY)
      Rrtrace.start(mode: :flight, buffer: 1 << 18)
      $stdout.sync = true
      25.times do |step|
        child = fork do
          1000.times { |n| n.to_s }
          Process.setrlimit(:AS, File.read("/proc/self/statm").to_i * 4096 + (step << 18))
          Rrtrace.save("t.json")
          puts "saved"
        rescue Rrtrace::Error => error
          puts error.message
        end
        abort "step \#{step}: \#{$?}" unless Process.wait2(child).last.success?
      end
    RUBY
    outcomes = result.out.lines(chomp: true)
    assert_equal [25, []], [outcomes.size, result.err.lines.grep_v(/\Arrtrace: out of memory: tracing has stopped/)]
    assert_equal ["cannot save t.json: Cannot allocate memory", "saved"], outcomes.uniq.sort
    assert_equal 1000, JSON.load_file(path("t.json"))["traceEvents"].count { |event| event["name"] == "Integer#to_s" }
    assert_equal %w[program.rb t.json], Dir.children(dir).sort
  end

  def test_a_file_that_claims_more_than_the_limits_is_read_in_little_memory
    whole = trace("def work = nil\nwork").bytes
    huge = 2**32 - 1
    {
      "a column" => chunk("x", sizes: [[1, huge], [0, 0], [0, 0]]),
      "unpacked times" => chunk("x", sizes: [[0, 0], [1, 60 << 20], [0, 0]]),
      "a depth" => chunk("\x07".b + varints(1, 0, huge), sizes: [[1, 1], [0, 0], [7, 7]]),
      "a track" => chunk("\x07".b + varints(16_000_000, 0, 0), sizes: [[1, 1], [0, 0], [6, 6]]),
      "a name's id" => catalog(varints(1, 4_000_000, 4, 1, 0, 0, 0)),
      "a thread's id" => catalog(varints(3, 4_000_000, 2, 0, 1)),
      "a name's length" => catalog(varints(1, 0, huge))
    }.each do |claim, block|
      write("forged.rrtrace", whole + block)
      result = succeed(execute(CORE, "report", "forged.rrtrace", rlimit_as: MEMORY_CAP))
      assert_includes result.out, "Object#work", claim
      assert_match(/damaged/, result.out + result.err, claim)
    end
  end

  private

  def varints(*numbers) = numbers.flat_map { |number| number.digits(128).then { |all| all[0..-2].map { |digit| digit | 128 } << all.last } }.pack("C*")

  def block(type, meta, body)
    header = [0x4b4c42f2, type, meta.bytesize, body.bytesize, Zlib.crc32(body)].pack("VvvVV")
    header + [Zlib.crc32(header + meta)].pack("V") + meta + body
  end

  def catalog(entries) = block(1, [entries.bytesize].pack("V") * 2, entries)

  def chunk(body, sizes:) = block(2, [0, 1000, 2**50, 2**50, 1, 0, *sizes.flatten].pack("VVQ<4V6"), body)
end
