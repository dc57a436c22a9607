# frozen_string_literal: true

require_relative "../../test_helper"

class ProcessesTest < TestCase
  def calls_by_pid(trace, name) = trace.matching(name).map { |row| row["pid"] }.tally

  def test_children_and_grandchildren_appear_under_their_own_pids
    trace = trace(<<~RUBY)
      def work = nil
      $stdout.sync = true
      def family(times) = (times.times { work }; puts "\#{Process.pid} \#{times}")
      Thread.new { Process.wait(fork { family(2); Process.wait(fork { family(3); exit! }) }) }.join
      system("true")
      family(1)
    RUBY
    assert_equal trace.result.out.lines.to_h { |line| line.split.map(&:to_i) }, calls_by_pid(trace, "Object#work")
    assert_equal 3, trace.rows.map { |row| row["pid"] }.uniq.size
  end

  [%w[--events calls,c_calls,threads], %w[--events calls,threads], %w[--events threads]].each do |flags|
    define_method(:"test_a_child_that_ends_at_once_appears_with_#{flags.last}") do
      trace = trace("p Process.wait(fork { exit! }), Process.wait(fork || exit!), $$", *flags)
      assert_equal trace.result.out.split.map(&:to_i).sort, trace.rows.map { |row| row["pid"] }.uniq.sort
    end
  end

  def test_a_daemon_is_traced_after_its_parent_has_gone
    write("program.rb", "def work = nil\nProcess.daemon(true)\n5.times { work }\nFile.write('pid.tmp', Process.pid)\nFile.rename('pid.tmp', 'pid')")
    succeed(rrtrace("-o", "t.rrtrace", "program.rb"))
    wait_until("the daemon") { File.exist?(path("pid")) }
    assert_equal({File.read(path("pid")).to_i => 5}, calls_by_pid(read("t.rrtrace"), "Object#work"))
  end

  {kill: "Process.kill(:KILL, Process.pid)", segfault: "Process.kill(:SEGV, Process.pid); sleep", exit!: "exit!(3)"}.each do |name, ending|
    define_method(:"test_every_call_survives_#{name}") do
      write("program.rb", "def work = nil\ndef last = (#{ending})\n20_000.times { work }\nlast")
      result = rrtrace("-o", "t.rrtrace", "program.rb", rlimit_core: 0)
      untraced = execute(RUBY, "program.rb", rlimit_core: 0)
      refute_predicate untraced.status, :success?
      assert_equal [untraced.status.termsig, untraced.code], [result.status.termsig, result.code]
      trace = read("t.rrtrace")
      assert_equal [20_000, 0], [trace.stats("Object#work")["calls"], trace.report["dropped"]]
      assert_equal [true], trace.matching("Object#last").map { |row| row["open"] }
    end
  end

  def test_ctrl_c_reaches_the_program_alone
    write("program.rb", "def cleanup = puts('clean')\nbegin\n  File.write('ready', '')\n  sleep\nensure\n  cleanup\nend")
    program = launch(RUBY, "-e", "trap(:INT, 'SYSTEM_DEFAULT'); exec(*ARGV)", RUBY, EXE, "-o", "t.rrtrace", "program.rb")
    wait_until("the program") { File.exist?(path("ready")) }
    Process.kill(:INT, -program.pid)
    result = program.finish
    assert_equal ["clean\n", 2], [result.out, result.status.termsig]
    assert_equal 1, read("t.rrtrace").stats("Object#cleanup")["calls"]
  end

  def test_a_trace_started_late_still_covers_earlier_at_exit_hooks
    api("def suite = nil\nat_exit { suite }\nRrtrace.start(output: 't.rrtrace')")
    assert_equal ["Object#suite\n"], read("t.rrtrace").trees
  end
end
