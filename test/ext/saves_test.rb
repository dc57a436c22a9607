# frozen_string_literal: true

require "test_helper"

class SavesTest < TestCase
  def test_an_interrupted_save_leaves_a_whole_file_or_nothing
    result = api(<<~RUBY)
      Rrtrace.start(mode: :flight, buffer: 1 << 20)
      20_000.times { 1.to_s }
      descriptors = Dir.children("/dev/fd").size
      random = Random.new(1)
      120.times do |number|
        saver = Thread.new { Rrtrace.save("saves/\#{number}.\#{(number % 8 == 0) ? "pprof" : "rrtrace"}", whole: true) }
        saver.report_on_exception = false
        sleep random.rand * 0.0005
        (number % 3 == 0) ? saver.raise(IOError) : saver.kill
        saver.join rescue nil
      end
      Rrtrace.save("saves/120.rrtrace")
      p Dir.children("/dev/fd").size - descriptors
    RUBY
    assert_equal "0\n", result.out
    assert_empty Dir.children(path("saves")).grep_v(/\A\d+\.(rrtrace|pprof)\z/)
    Dir.glob("saves/*.rrtrace", base: dir).first(3).each { |file| assert_empty succeed(execute(CORE, "report", file)).err }
  end

  def test_capture_refuses_wrong_arguments_before_its_block
    result = api(<<~'RUBY')
      [{dir: 1}, {dir: "a\0"}, {dir: "a".encode("UTF-16LE")}, {slower_than: 1i}, {slower_than: Float::NAN}].each do |wrong|
        Rrtrace.capture(slower_than: 0, **wrong) { puts "ran" }
      rescue Rrtrace::UsageError => error
        puts error.message[/.*must be/]
      end
      p Rrtrace.started?
    RUBY
    assert_equal "#{"dir must be\n" * 3}#{"slower_than must be\n" * 2}false\n", result.out
  end
end
