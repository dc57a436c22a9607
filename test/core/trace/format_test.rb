# frozen_string_literal: true

require "zlib"
require "io/wait"
require_relative "../../test_helper"

# A file that any release saved opens, whole, in every later one. Never regenerate a fixture: add one.
class FormatTest < TestCase
  FIXTURES = Dir[File.join(ROOT, "test/fixtures/version-*.rrtrace")]

  def version_of(file) = File.binread(file, 4, 16).unpack1("V")

  def test_there_is_a_fixture_of_every_version_up_to_the_one_now_written
    assert_equal (1..version_of(trace("Rrtrace.span(:with_a_stack) {}", "--events", "samples").file)).to_a, FIXTURES.map { |file| version_of(file) }.sort
  end

  def test_each_fixture_gives_the_records_that_it_gave_when_it_was_saved
    FIXTURES.each do |file|
      expected = Zlib::GzipReader.open(file.sub(/rrtrace\z/, "jsonl.gz"), external_encoding: "UTF-8") { |lines| lines.map { |line| JSON.parse(line) } }
      result = succeed(execute(CORE, "dump", file))
      found = result.out.force_encoding("UTF-8").lines.map { |line| JSON.parse(line) }
      assert_equal ["", expected.size], [result.err, found.size]
      assert_nil(expected.zip(found).find { |then_row, now_row| !(then_row <= now_row) })
    end
  end

  def test_a_dump_waits_for_a_slow_pipe_that_does_not_block
    IO.pipe do |reader, writer|
      program = launch("sh", "-c", 'exec "$@" >&3', "sh", CORE, "dump", FIXTURES.first, 3 => writer)
      writer.close
      wait_until("the pipe to fill") { reader.wait_readable(0) && File.read("/proc/#{program.pid}/stat").match?(/\) S /) }
      assert_equal succeed(execute(CORE, "dump", FIXTURES.first)).out.bytesize, reader.read.bytesize
      succeed(program.finish)
    end
  end

  def test_what_is_no_trace_or_from_a_newer_version_is_refused_in_one_line
    newer = File.binread(FIXTURES.first).tap { |bytes| bytes[16, 4] = [999].pack("V") }
    {"empty" => ["", /is not an rrtrace file/], "script" => ["puts 1\n" * 20, /is not an rrtrace file/], "newer" => [newer, /version 999.*newer rrtrace/]}
      .each do |name, (bytes, complaint)|
        %w[dump report].each do |command|
          result = execute(CORE, command, write(name, bytes))
          assert_equal [1, "", 1], [result.code, result.out, result.err.lines.size]
          assert_match complaint, result.err
        end
      end
  end
end
