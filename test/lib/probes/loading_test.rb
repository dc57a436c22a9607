# frozen_string_literal: true

require_relative "../../support/probes_case"

# Which files get probes, the cache, and what a trace says about the rest.
class ProbesLoadingTest < ProbesCase
  PROGRAM = "require_relative 'lib/a b'\nputs answer\n"

  def setup
    write("lib/a b.rb", "def answer = 41\n")
    write("program.rb", PROGRAM)
  end

  def test_a_warm_boot_writes_nothing_and_any_edit_or_damage_is_noticed
    assert_equal "41\n", succeed(probed("program.rb")).out
    inodes = cached.map { |file| File.stat(file).ino }
    assert_equal "41\n", succeed(probed("program.rb")).out
    assert_equal [1, inodes], [inodes.size, cached.map { |file| File.stat(file).ino }]
    assert_equal [0o700, 0o600], [path("cache"), cached.first].map { |file| File.stat(file).mode & 0o777 }

    File.mtime(path("lib/a b.rb")).then { |time| File.utime(time, time, write("lib/a b.rb", "def answer = 42\n")) }
    assert_equal "42\n", succeed(probed("program.rb")).out
    cached.each { |file| File.binwrite(file, "\xFF".b * 40, 44) }
    assert_equal "42\n", succeed(probed("program.rb")).out
    assert_equal 1, counts(read("t.rrtrace"))["Object#answer"]
  end

  def test_a_cache_that_others_can_reach_is_not_used
    FileUtils.mkdir_p(path("cache"), mode: 0o777)
    trace = trace(PROGRAM)

    assert_match(/\Arrtrace: Probed code cannot be cached in .*other users have access.*\n\z/, trace.result.err)
    assert_empty cached
    assert_equal 1, counts(trace)["Object#answer"]
  end

  def test_entries_unused_for_a_month_are_removed
    FileUtils.mkdir_p(path("cache"), mode: 0o700)
    File.utime(0, 0, write("cache/1.probed", ""), write("cache/other", ""))
    trace(PROGRAM)

    wait_until("the old entry to go") { !File.exist?(path("cache/1.probed")) }
    assert_equal 2, cached.size
  end

  def test_the_worker_and_prism_are_invisible_even_in_a_forked_child
    write("later.rb", "def later = 1\n")
    write("program.rb", <<~RUBY)
      system("exit 3")
      trap("CHLD") { puts "a child ended" }
      gems = Gem.loaded_specs.keys
      #{PROGRAM}
      p $?.exitstatus, Process.waitall, defined?(Prism), Gem.loaded_specs.keys - gems, File.open(__FILE__).fileno
      trap("CHLD", "DEFAULT")
      $stdout.flush
      Process.wait(fork { require_relative "later"; later })
    RUBY

    assert_equal 1, counts(assert_same_behaviour("program.rb"))["Object#later"]
  end

  def test_only_and_except_leave_other_files_untouched
    write("lib/other.rb", "def other = 1\n")
    trace = trace("#{PROGRAM}require_relative 'lib/other'\ndef own = other\nown\n", "--only", "lib/**", "--except", "**/other.rb")

    assert_equal ["Object#answer"], trace.calls.map { |call| call["name"] }
    assert_equal 1, cached.size
  end

  def test_each_session_has_its_own_filter_and_hooks_never_double_up
    succeed(ruby("-rrrtrace/probes", write("program.rb", <<~RUBY)))
      #{PROGRAM}
      def own = answer
      8.times { Rrtrace.trace(output: "only.rrtrace", only: "lib/*") { own } && own }
      Rrtrace.trace(output: "gc.rrtrace", events: %i[gc]) { own }
      Rrtrace.trace(output: "hooks.rrtrace", engine: :hooks) { own }
      Rrtrace.start(mode: :flight)
      own
      Rrtrace.save("flight.rrtrace")
    RUBY

    assert_equal({"only" => %w[Object#answer], "gc" => [], "hooks" => %w[Object#answer Object#own], "flight" => %w[Object#answer Object#own]},
      %w[only gc hooks flight].to_h { |name| [name, read("#{name}.rrtrace").calls.map { |call| call["name"] }] })
  end

  def test_tiny_leaves_can_go_without_probes
    trace = trace(<<~RUBY, env: {"RRTRACE_SKIP_TINY" => "1"})
      def leaf(a) = a[0] + 1
      def calls = leaf([1])
      def loops(n = 3) = (n -= 1 while n > 0)
      def yields = yield
      calls; loops; yields {}
    RUBY

    assert_equal %w[Object#calls Object#loops Object#yields], trace.calls.map { |call| call["name"] }
    assert_includes trace.notes, "Tiny leaf methods have no probes."
  end

  def test_the_trace_says_what_is_missing
    write("clash.rb", "def clash = (__rrtrace_call = 1)\n")
    write("huge.rb", "def huge = 1\n__END__\n#{"x" * (8 << 20)}")
    trace = trace("require_relative 'clash'\nrequire_relative 'huge'\np clash + huge\n", "--events", "calls,c_calls")

    assert_equal "2\n", trace.result.out
    assert_empty trace.calls
    [/cannot see C calls.*define_method.*evaluated strings.*loaded before/, /no call hook/, /clash.rb: it uses the name/, /huge.rb: it is larger/]
      .each { |note| assert_equal 1, trace.notes.grep(note).size, note }
  end

  def test_a_syntax_error_is_rubys_own
    write("lib/a b.rb", "def answer(\nend end\n")

    assert_match(/syntax error/, assert_same_behaviour("program.rb").result.err)
  end

  def test_the_main_script_keeps_rubys_switches_and_warnings
    write("lib/a b.rb", "def answer = (unused = 41)\n")
    write("program.rb", "#{PROGRAM}def shout(line) = (spare = line.upcase)\nputs shout($_)\n")
    plain = execute(RUBY, "-w", "-n", "program.rb", stdin: "a\nb\n")
    result = probed("--", RUBY, "-w", "-n", "program.rb", stdin: "a\nb\n")

    assert_equal [plain.out, plain.err], [result.out, result.err]
    assert_equal 2, plain.err.scan("unused variable").size
    assert_equal 2, counts(read("t.rrtrace"))["Object#shout"]
  end
end
