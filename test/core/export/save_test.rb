# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "readers"

# Rrtrace.save picks the format by the file's ending.
class ExportSaveTest < TestCase
  include Readers

  RECORD = <<~RUBY
    def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
    Rrtrace.start(mode: :flight)
    fib(3)
    Rrtrace.reset
    fib(10)
  RUBY

  def fibs(slices) = slices.count { |slice| slice["name"] == "Object#fib" }

  def test_each_ending_gives_a_private_file_of_its_format
    assert_empty api(RECORD + %(%w[t.json t.pftrace t.pprof t.rrtrace].each { |name| Rrtrace.save("é x/\#{name}") })).err
    assert_equal %w[t.json t.pftrace t.pprof t.rrtrace], Dir.children(path("é x")).sort
    assert_equal [0o600], Dir[path("é x/*")].map { |file| File.stat(file).mode & 0o777 }.uniq
    assert_equal 177, fibs(read("é x/t.rrtrace").rows)
    assert_equal 177, fibs(devtools("é x/t.json"))
    assert_equal 177, fibs(perfetto("é x/t.pftrace"))
    assert_equal 177, pprof("é x/t.pprof").select { |sample| sample.stack.first == "Object#fib" }.sum(&:calls)
  end

  # The limit has room for the trace itself, and not for its JSON.
  def test_a_failed_save_raises_and_keeps_the_old_file
    write("t.json", "precious")
    result = api(RECORD + <<~RUBY)
      trap("XFSZ", "IGNORE")
      Process.setrlimit(:FSIZE, 8000)
      Rrtrace.save("t.rrtrace")
      begin
        Rrtrace.save("t.json")
      rescue Rrtrace::Error => error
        puts error.message
      end
    RUBY
    assert_equal "cannot save t.json: File too large\n", result.out
    assert_equal [%w[program.rb t.json t.rrtrace], "precious"], [Dir.children(dir).sort, File.read(path("t.json"))]
  end
end
