# frozen_string_literal: true

require "test_helper"

# System calls that a C extension makes: see hazards.c.
class SyscallsExtensionTest < TestCase
  def setup
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { |folder| "-I#{folder}" }
    succeed(execute("gcc", "-shared", "-fPIC", "-pthread", *headers, "#{__dir__}/hazards.c", "-o", "hazards.so"))
  end

  def test_bad_pointers_get_the_kernels_answer_and_errno_is_kept
    trace = trace(<<~RUBY)
      require "./hazards"
      p Hazards.bad_pointers, Hazards.errno_after_success
    RUBY
    assert_equal "#{[Errno::EFAULT::Errno] * 6 + [Errno::ENOENT::Errno]}\n#{Errno::EDOM::Errno}\n", trace.result.out
    calls = trace.of("syscall").select { |row| trace.ancestors(row).first&.fetch("name") == "Hazards.bad_pointers" }
    assert_equal [[nil, "EFAULT"]] * 6 + [%w[xx ENOENT]], calls.map { |row| row.values_at("path", "error") }
    assert trace.of("syscall").any? { |row| row["path"] == "during init" }
  end

  def test_a_call_may_be_left_by_longjmp_or_by_cancellation
    trace = trace(<<~RUBY)
      require "./hazards"
      require "io/nonblock"
      def afterwards = File.exist?("afterwards")
      reader, writer = IO.pipe
      reader.nonblock = false
      p reader.fileno, Hazards.read_and_jump(reader.fileno), Hazards.read_and_cancel(reader.fileno)
      afterwards
    RUBY
    fd, *answers = trace.result.out.split
    assert_equal %w[true true], answers
    unfinished = trace.named("read").reject { |row| row.key?("result") }
    assert_equal [Integer(fd)], unfinished.map { |row| row["fd"] }.uniq
    assert unfinished.all? { |row| row["cut"] || row["open"] }
    last = trace.of("syscall").find { |row| row["path"] == "afterwards" }
    assert_equal %w[File.exist? Object#afterwards], trace.ancestors(last).map { |row| row["name"] }
  end

  def test_only_a_session_that_wants_system_calls_patches_and_stop_undoes_it
    result = api(<<~RUBY)
      require "./hazards"
      def sealed = File.readlines("/proc/self/maps").grep(/libruby|hazards/).map { |line| line.split[0, 2] }
      original, before = Hazards.address_of_read, sealed
      2.times { p Rrtrace.trace(output: "t.rrtrace") { [Hazards.address_of_read == original, sealed == before] } }
      p [Hazards.address_of_read == original, sealed == before]
      p Rrtrace.trace(output: "none.rrtrace", events: %i[calls]) { Hazards.address_of_read == original }
    RUBY
    assert_equal "[false, true]\n[false, true]\n[true, true]\ntrue\n", result.out
    refute_empty read("t.rrtrace").of("syscall")
    assert_empty read("none.rrtrace").of("syscall")
  end
end
