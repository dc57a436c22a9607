# frozen_string_literal: true

require_relative "../test_helper"

# Whatever happens to the collector or the disk, the program runs to its end and the loss is said.
class CollectorTest < TestCase
  CALLS = 1_500_000
  PROGRAM = <<~RUBY
    def work = nil
    def after = nil
    def await(name) = (sleep 0.01 until File.exist?(name))
    1000.times { work }
    File.write("ready", "")
    await("go")
    #{CALLS}.times { work }
    File.write("worked", "")
    await("finish")
    10.times { after }
    puts "done"
  RUBY

  def collectors
    Dir["/proc/[0-9]*/fd/4"].filter_map do |link|
      link[/\d+/].to_i if File.readlink(link) == path("t.rrtrace")
    rescue SystemCallError
      nil
    end
  end

  def start_program
    write("program.rb", PROGRAM)
    program = launch(RUBY, EXE, "-o", "t.rrtrace", "--events", "calls", "program.rb")
    wait_until("the program") { File.exist?(path("ready")) }
    assert_equal 1000, read("t.rrtrace").stats("Object#work")["calls"]
    [program, collectors.fetch(0)]
  end

  def work_through
    write("go", "")
    wait_until("the work") { File.exist?(path("worked")) }
  end

  def assert_loss_is_counted(trace, why, calls)
    gaps = trace.dump.each_line.grep(/"kind":"gap"/).map { |line| JSON.parse(line) }
    assert_match why, gaps.map { |gap| gap["name"] }.join
    assert_equal trace.report["dropped"], gaps.sum { |gap| gap["dropped"] }
    assert_in_delta 2 * calls, 2 * trace.stats("Object#work")["calls"] + trace.report["dropped"], calls / 100
    assert_match why, execute(CORE, "report", trace.file).out
  end

  def test_a_killed_collector
    program, collector = start_program
    Process.kill(:KILL, collector)
    work_through
    write("finish", "")
    result = succeed(program.finish)
    assert_equal "done\n", result.out
    assert_match(/the collector died: the last [\d,]+ records were lost/, result.err)
    assert_loss_is_counted read("t.rrtrace"), /the collector died/, CALLS + 1000
  end

  def test_a_collector_that_is_stopped_and_continued
    program, collector = start_program
    begin
      Process.kill(:STOP, collector)
      work_through
    ensure
      Process.kill(:CONT, collector)
    end
    read("t.rrtrace").report # waits until the collector has caught up
    write("finish", "")
    assert_match(/records were dropped/, succeed(program.finish).err)
    trace = read("t.rrtrace")
    assert_loss_is_counted trace, /the collector stalled/, CALLS + 1000
    assert_equal [0] * 10, trace.matching("Object#after").map { |row| row["depth"] }
    assert_operator trace.matching("waiting for rrtrace's collector").sum { |row| row["duration_ns"] }, :>, 0
  end

  def test_a_collector_that_stays_stopped_does_not_hold_up_the_exit
    program, collector = start_program
    begin
      Process.kill(:STOP, collector)
      work_through
      write("finish", "")
      assert_match(/the collector has stalled/, succeed(program.finish).err)
    ensure
      Process.kill(:CONT, collector)
    end
    assert_loss_is_counted read("t.rrtrace"), /the collector stalled/, CALLS + 1000
  end

  def test_a_file_that_cannot_grow
    %w[go finish].each { |name| write(name, "") }
    write("program.rb", PROGRAM)
    result = succeed(rrtrace("-o", "t.rrtrace", "--events", "calls", "program.rb", rlimit_fsize: 200_000))
    assert_equal "done\n", result.out
    assert_match(/cannot write .*t.rrtrace: File too large/, result.err)
    assert_loss_is_counted read("t.rrtrace"), /could not be written: File too large/, CALLS + 1000
  end

  def test_a_full_device
    write("program.rb", "puts 'done'")
    result = succeed(rrtrace("-o", "/dev/full", "program.rb"))
    assert_equal "done\n", result.out
    assert_match(/No space left on device/, result.err)
  end

  def test_a_program_that_closes_the_tracers_descriptors_is_still_traced
    ["", "exit!(0)"].each do |ending|
      trace = trace(<<~RUBY)
        def work = nil
        mine = File.open("mine", "w")
        (100..300).each { |fd| IO.for_fd(fd).then { |io| io.close; mine.fcntl(0, fd) } rescue nil }
        system(#{CORE.dump}, "report", "t.rrtrace", %i[out err] => File::NULL, :exception => true) # waits until the collector has noticed
        Process.wait(fork { work })
        700_000.times { work }
        #{ending}
      RUBY
      assert_equal [0, "", 700_001, 0], [File.size(path("mine")), trace.result.err, trace.stats("Object#work")["calls"], trace.report["dropped"]]
    end
  end

  def test_nothing_is_left_behind_and_nothing_is_open_to_other_users
    File.chmod(0o644, write("t.rrtrace", "an older file"))
    program, = start_program
    mapping = File.readlines("/proc/#{program.pid}/maps").grep(/ rw-s /).fetch(0)
    assert_match(%r{/memfd:rrtrace \(deleted\)}, mapping)
    Process.kill(:KILL, program.pid)
    program.finish
    wait_until("the collector's end") { collectors.empty? }
    assert_equal 0o600, File.stat(path("t.rrtrace")).mode & 0o777
    assert_equal %w[program.rb ready t.rrtrace], Dir.children(dir).sort
  end

  def in_a_container(*command) = execute("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc", *command, rlimit_core: 0)

  def test_a_container_that_ends_keeps_the_last_calls_or_says_why_not
    # The collector is stopped, or it might win its race with the kernel.
    write("program.rb", <<~RUBY)
      def work = nil
      1000.times { work }
      system(#{CORE.dump}, "report", "t.rrtrace", %i[out err] => File::NULL)
      collector = Dir["/proc/[0-9]*/fd/4"].find { |link| File.identical?(link, "t.rrtrace") }[/\\d+/].to_i
      Process.kill(:STOP, collector) if ARGV[1]
      10.times { work }
      eval(ARGV[0])
    RUBY
    traced = [RUBY, EXE, "-o", "t.rrtrace", "program.rb"]
    ["exit!(3)", "Process.kill(:SEGV, $$); sleep"].each do |ending|
      refute_predicate in_a_container(*traced, ending, "stop").status, :success?
      trace = read("t.rrtrace")
      assert_equal 1000, trace.stats("Object#work")["calls"]
      assert_match(/collector never finished.*PID 1/, trace.of("gap").last["name"])
    end
    [[*traced, "exit"], ["sh", "-c", '"$@"; "$0" report t.rrtrace', CORE, *traced, "exit!(3)"]].each do |command|
      succeed(in_a_container(*command))
      assert_equal [1010, []], read("t.rrtrace").then { |trace| [trace.stats("Object#work")["calls"], trace.of("gap")] }
    end
  end

  def test_a_subreaper_does_not_inherit_the_collector
    result = api(<<~RUBY)
      require "fiddle"
      Fiddle::Function.new(Fiddle::Handle::DEFAULT["prctl"], [Fiddle::TYPE_INT, Fiddle::TYPE_LONG], Fiddle::TYPE_INT).call(36, 1)
      2.times { Rrtrace.trace(output: "t.rrtrace") { spawn("true"); p Process.waitall.size } }
    RUBY
    assert_equal "1\n1\n", result.out
  end
end
