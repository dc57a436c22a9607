# frozen_string_literal: true

require "test_helper"

# System calls as each Ruby makes them.
class SyscallsTest < TestCase
  WAITS = %w[ppoll futex].freeze

  def test_calls_nest_under_their_method_with_details_and_no_data
    trace = trace(<<~RUBY)
      require "socket"
      def store = File.write("é file", "top secret")
      def fail_to_load = (File.read("missing") rescue nil)
      def nap = sleep(0.02)
      def look_up = Addrinfo.getaddrinfo("localhost", 80, :INET, :STREAM)
      store
      fail_to_load
      nap
      Thread.new { nap }.join
      3.times { look_up }
      File.rename("a" * 5000, "b" * 5000) rescue nil
      p File.stat("é file").mode & 0o600
    RUBY
    assert_equal "384\n", trace.result.out
    open, write = [open_call, "write"].map { |name| under(trace, "Object#store").find { |row| row["name"] == name } }
    assert_equal "é file", open["path"]
    assert_equal [open["result"], 10, nil], write.values_at("fd", "result", "errno")
    assert_equal [open_call, "missing", -1, Errno::ENOENT::Errno, "ENOENT"],
      under(trace, "Object#fail_to_load").last.values_at("name", "path", "result", "errno", "error")
    naps = under(trace, "Kernel#sleep").select { |row| WAITS.include?(row["name"]) }
    assert_equal 2, naps.map { |row| row["thread"] }.uniq.size
    lookups = trace.named("getaddrinfo")
    assert_equal [["localhost", 0]] * 3, lookups.map { |row| row.values_at("host", "result") }
    assert_equal 1, lookups.map { |row| row["thread"] }.uniq.size
    assert_empty lookups - under(trace, "Object#look_up") unless ruby_from?("3.3")
    assert_match(/\Aa{4096,}…?\z/, under(trace, "File.rename").last["path"])
    refute_includes trace.rows.to_s, "top secret"
  end

  def test_handing_over_the_gvl_is_not_a_system_call
    trace = trace(<<~RUBY, "--events", "calls,syscalls,threads")
      $turn = 0
      def spin(me)
        2.times do
          nil until $turn == me
          $turn = 1 - me
        end
      end
      def work(me) = spin(me).then { File.exist?(".") }
      Array.new(2) { |me| Thread.new { work(me) } }.each(&:join)
    RUBY
    assert_empty under(trace, "Object#spin")
    assert_equal 2, under(trace, "Object#work").size
    assert_operator trace.of("syscall").map { |row| row["thread"] }.uniq.size, :<=, 3
  end

  def test_calls_keep_to_their_thread_when_threads_share_native_ones
    trace = trace(<<~RUBY, "--events", "calls,syscalls", env: {"RUBY_MN_THREADS" => "1"})
      def first = File.exist?("Object#first")
      def second = File.exist?("Object#second")
      %i[first second].map { |name| Thread.new { 20.times { send(name).then { sleep 0.001 } } } }.each(&:join)
      require #{SETTLE}
      Settle.wait
    RUBY
    assert_equal "", trace.result.err
    %w[Object#first Object#second].each { |name| assert_equal [name] * 20, under(trace, name).filter_map { |row| row["path"] } }
  end

  # Ruby spawns with vfork only when it has no privileges.
  def test_a_vfork_child_does_not_record_as_its_parent
    File.chmod(0o777, dir)
    result = api(<<~RUBY)
      def run = Process.wait(spawn("/bin/true", chdir: "/"))
      Rrtrace.start(output: "t.rrtrace")
      Process::Sys.setresuid(65534, 65534, 65534) if Process.uid == 0
      p run
    RUBY
    calls = under(read("t.rrtrace"), "Object#run").to_h { |row| [row["name"], row["result"]] }
    assert_equal [Integer(result.out)] * 2, [calls["vfork"] || calls["clone"], calls["wait4"]]
    assert_empty calls.keys & %w[chdir execve]
  end

  def test_a_call_that_is_still_blocked_shows_its_path_and_a_forked_child_records_as_itself
    File.mkfifo(path("fifo"))
    result = api(<<~RUBY)
      require #{SETTLE}
      Rrtrace.start(output: "t.rrtrace")
      p Process.wait(fork { File.exist?("in the child") })
      blocked = Thread.new { File.open("fifo") }
      sleep 0.01 until blocked.stop?
      Settle.wait
      Rrtrace.stop
      File.open("fifo", "w") { blocked.join }
    RUBY
    calls = read("t.rrtrace").of("syscall")
    assert_equal [[open_call, true]], calls.select { |row| row["path"] == "fifo" }.map { |row| row.values_at("name", "open") }
    assert_equal [Integer(result.out)], calls.select { |row| row["path"] == "in the child" }.map { |row| row["pid"] }
  end

  private

  def under(trace, name)
    spans = trace.named(name)
    trace.of("syscall").select do |row|
      spans.any? do |span|
        span.values_at("pid", "thread", "fiber") == row.values_at("pid", "thread", "fiber") && row["depth"] > span["depth"] &&
          (row["start_ns"] - span["start_ns"]).between?(0, span["duration_ns"])
      end
    end
  end
end
