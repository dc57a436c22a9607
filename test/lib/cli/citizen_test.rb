# frozen_string_literal: true

require "pty"
require_relative "../../test_helper"
require_relative "../../../lib/rrtrace/cli"
require_relative "../../../lib/rrtrace/version"

# What people expect of any command: help, a version, suggestions, and no harm done by a mistake.
class CitizenTest < TestCase
  def assert_misuse(message, *arguments)
    result = rrtrace(*arguments)
    assert_equal [2, "", 1], [result.code, result.out, result.err.lines.size], result.err
    assert_match message, result.err
  end

  def test_every_command_is_listed_and_has_help_with_examples
    overview = succeed(rrtrace("--help")).out
    assert_equal Rrtrace::CLI::COMMANDS.sort, overview.scan(/\? +rrtrace (\w+)/).flatten.sort
    Rrtrace::CLI::COMMANDS.each do |command|
      assert_match(/\AUsage: rrtrace #{command}\b.*^Examples:\n.*^  rrtrace #{command}\b/m, succeed(rrtrace(command, "--help")).out)
    end
  end

  def test_the_help_fits_one_screen
    [%w[--help], %w[help options]].each do |words|
      lines = succeed(rrtrace(*words)).out.lines(chomp: true)
      assert_operator lines.size, :<=, 24
      assert_empty lines.reject { |line| line.size <= 80 }
    end
  end

  def test_the_help_names_every_tracing_flag
    assert_includes succeed(rrtrace("-h")).out, "rrtrace help options"
    flags = succeed(rrtrace("help", "options")).out[/^Options:.*?\n\n/m].scan(/(?<= )--?[a-z][a-z-]*/)
    assert_equal Rrtrace::CLI::Flags::NAMES.sort, flags.sort
  end

  def test_other_ways_to_ask_for_help
    overview = rrtrace("--help").out
    assert_equal overview, succeed(rrtrace("help")).out
    assert_equal rrtrace("help", "options").out, succeed(rrtrace("-o", "t.rrtrace", "--help")).out
    assert_equal rrtrace("report", "-h").out, succeed(rrtrace("help", "report")).out
    assert_equal [2, "", overview], rrtrace.then { |bare| [bare.code, bare.out, bare.err] }
  end

  def test_version = assert_equal("rrtrace #{Rrtrace::VERSION}\n", succeed(rrtrace("--version")).out)

  def test_a_mistyped_word_gets_a_suggestion
    assert_misuse(/did you mean report\?/, "reprot", "t.rrtrace")
    assert_misuse(/did you mean doctor\?/, "help", "docter")
    assert_misuse(/did you mean --output\?/, "--ouput", "t.rrtrace", "a.rb")
    assert_misuse(/did you mean --version\?/, "--verison")
    assert_misuse(/did you mean --json\?/, "report", "t.rrtrace", "--jsno")
    assert_misuse(/did you mean --min-duration\?/, "export", "t.rrtrace", "--min", "1ms")
    assert_misuse(/unknown option --zzz \(see/, "--zzz")
    assert_misuse(/unknown option --zzz \(see/, "report", "--zzz")
    %w[-e -Ilib --yjit].each { |flag| assert_misuse(/`rrtrace -- ruby`/, flag, "a.rb") }
    assert_misuse(/`rrtrace -- make`/, "make", "test")
    assert_misuse(/no such script: \\u001B\[31m\\xFF/, "\e[31m\xFF")
    trace("")
    assert_misuse(/`rrtrace view t.rrtrace`/, "t.rrtrace")
  end

  def test_reading_the_saves_too_early_says_when_there_will_be_some
    missing = rrtrace("why", "tmp/traces")
    FileUtils.mkdir_p(path("tmp/traces"))
    [missing, rrtrace("why", "tmp/traces")].each do |result|
      assert_equal 1, result.code
      assert_match(/tmp\/traces.*; nothing is saved there until/, result.err)
    end
    refute_match(/nothing is saved/, rrtrace("why", "tmp/traces/gone.rrtrace").err)
  end

  def test_a_script_named_like_a_command_runs_and_keeps_its_arguments
    %w[./report report.rb].each do |script|
      write(script, "p [$0, ARGV]")
      assert_equal "#{[script, %w[--help --version]]}\n", succeed(rrtrace("-o", "t.rrtrace", script, "--help", "--version")).out
    end
    assert_match(/\AUsage/, succeed(rrtrace("report", "--help")).out)
  end

  def test_a_run_that_fails_to_start_leaves_an_existing_trace_alone
    before = trace("def work = 1\nwork").bytes
    write("broken.rb", "def (")
    write("no-interpreter", "#!/no/such/ruby\n").then { |script| File.chmod(0o755, script) }
    [%w[missing.rb], %w[.], %w[broken.rb], %w[--events nonsense program.rb], %w[--watch nonsense program.rb], %w[--nonsense program.rb],
      %w[-- no-such-command], %w[-- ./no-interpreter], %w[-- false], %w[--], []].each do |words|
      refute rrtrace("-o", "t.rrtrace", *words).status.success?, words.inspect
      succeed(execute(CORE, "dump", "t.rrtrace"))
      assert before == read("t.rrtrace").bytes, "#{words} changed the trace"
    end
    assert_includes rrtrace("-o", "t.rrtrace", "broken.rb").err, ruby("-c", "broken.rb").err
  end

  def test_a_command_that_starts_no_ruby_is_told_so_and_is_otherwise_unchanged
    old = write("old.rrtrace", "an older file").tap { |file| File.chmod(0o644, file) }
    script = ["sh", "-c", "echo $$; ls /proc/$$/fd; echo own >&2; exit 7"]
    descriptors = execute(*script).out.lines.drop(1).join
    {"new.rrtrace" => "", "old.rrtrace" => "; the output file is left as it was"}.each do |output, more|
      IO.pipe do |said, err|
        command = launch(RUBY, EXE, "-o", output, "--", *script, err: err)
        err.close
        assert_equal "own\nrrtrace: the command started no Ruby that could be traced#{more}\n", said.read
        assert_equal [7, "#{command.pid}\n#{descriptors}"], [command.finish.code, command.out]
      end
    end
    assert_match(/started no Ruby/, read("new.rrtrace").notes.join)
    assert_equal ["an older file", 0o644], [File.read(old), File.stat(old).mode & 0o777]
  end

  def test_no_ruby_is_not_said_of_a_command_that_has_one_or_cannot_be_run
    {%w[ruby -e1] => /\A\z/, %w[no-such-command] => /\Arrtrace: cannot run .*\n\z/}.each do |command, expected|
      IO.pipe do |said, err|
        rrtrace("-o", "t.rrtrace", "--", *command, err: err)
        err.close
        assert_match expected, said.read
      end
    end
  end

  def test_the_collector_does_not_keep_a_commands_stderr_open
    IO.pipe do |said, err|
      command = launch(RUBY, EXE, "-o", "t.rrtrace", "--", "ruby", "-e", "STDERR.reopen(File::NULL); sleep", err: err)
      err.close
      wait_until("the end of stderr") { said.read_nonblock(1, exception: false).nil? }
      assert_predicate command.waiter, :alive?
    end
  end

  def test_the_output_cannot_be_the_script
    write("app.rb", "p 1")
    assert_misuse(/is the script itself/, "-o", "./app.rb", "app.rb")
    assert_misuse(/one of the command's own files/, "-o", "./app.rb", "--", "ruby", "app.rb")
    assert_equal "p 1", File.read(path("app.rb"))
  end

  def test_a_call_without_its_block_starts_nothing
    before = trace("").bytes
    out = api(<<~RUBY).out
      [-> { Rrtrace.trace(output: "t.rrtrace") }, -> { Rrtrace.capture(slower_than: 0) }].each do |mistake|
        mistake.call
      rescue Rrtrace::UsageError => error
        puts "\#{error.message} \#{Rrtrace.started?}"
      end
    RUBY
    assert_equal "Rrtrace.trace needs a block false\nRrtrace.capture needs a block false\n", out
    assert before == read("t.rrtrace").bytes, "the trace changed"
  end

  def test_an_output_whose_name_misleads_is_recorded_with_a_remark
    write("a.rb", "def work = 1\nwork")
    {"t.json" => /t\.json will be in rrtrace's own format.*`rrtrace export`/, "-" => /to a file named -/}.each do |name, remark|
      [%W[#{EXE} -o #{name} a.rb], %W[#{EXE} -o #{name} -- ruby a.rb], ["-rrrtrace", "-e", "Rrtrace.trace(output: #{name.dump}) { load 'a.rb' }"]].each do |words|
        assert_match(/\Arrtrace: .*#{remark}\n\z/, succeed(ruby(*words)).err)
        assert_equal 1, read(name).stats("Object#work")["calls"]
        File.delete(path(name))
      end
    end
    assert_empty succeed(rrtrace("-o", "t.trace", "a.rb")).err
    assert_empty api('Rrtrace.trace(mode: :flight, output: "t.json") {}').err
  end

  def test_a_closed_pipe_is_a_quiet_end
    trace("")
    [%w[--help], %w[--version], %w[doctor], %w[report --help], %w[report t.rrtrace], %w[dump t.rrtrace]].each do |words|
      IO.pipe do |collector, writer|
        collector.close
        assert_empty succeed(rrtrace(*words, out: writer)).err
      end
    end
  end

  def on_terminal(*words, **options)
    PTY.open do |screen, terminal|
      succeed(rrtrace(*words, out: terminal, **options))
      screen.gets("exports")
    end
  end

  def test_doctor_is_coloured_on_a_terminal_unless_told_not_to_be
    assert_match(/\e\[32myes\e\[0m +recording/, on_terminal("doctor", env: {"TERM" => "xterm", "NO_COLOR" => nil}))
    refute_match(/\e/, on_terminal("doctor", env: {"TERM" => "xterm", "NO_COLOR" => "1"}))
  end

  def test_doctor_says_what_works_and_speaks_of_the_package_manager_that_is_here
    {"dnf" => /sudo dnf install vulkan-loader/, "brew" => /brew install .*molten-vk/, "apk" => /view FILE --renderer browser/}.each do |manager, line|
      File.chmod(0o755, write("#{manager}-bin/#{manager}", ""))
      out = succeed(rrtrace("doctor", env: {"PATH" => path("#{manager}-bin"), "VK_ICD_FILENAMES" => path("none.json")})).out
      assert_match(/yes +recording.*yes +exports.*yes +system calls.*yes +probes.*yes +screenshots.*no +the window +there is no display/m, out)
      assert_match(/#{ruby_from?("3.2") ? "yes" : "no"} +GVL waits/, out)
      assert_match line, out
      refute_match(/apt-get/, out)
    end
  end

  def test_doctor_names_the_packages_that_the_project_itself_builds_the_window_from
    named = Rrtrace::CLI::Doctor::Remedies::PACKAGES.dig(:window, "apt-get").split
    assert_empty File.readlines("#{ROOT}/setup/window.apt", chomp: true) - named
  end

  def test_a_copy_that_was_never_built_says_so
    FileUtils.cp_r(%W[#{ROOT}/exe #{ROOT}/lib], dir)
    FileUtils.rm_r(path("lib/rrtrace/native"))
    doctor = execute(RUBY, "exe/rrtrace", "doctor")
    assert_equal 1, doctor.code
    assert_match(/no +recording +cannot load such file.*gem pristine rrtrace/m, doctor.out)
    [%w[report t.rrtrace], %w[-- true]].each do |words|
      result = execute(RUBY, "exe/rrtrace", *words)
      assert_equal [1, 1], [result.code, result.err.lines.size], result.err
      assert_match(/rrtrace doctor/, result.err)
    end
    assert_match(/rrtrace doctor/, succeed(execute(RUBY, "exe/rrtrace", "--help")).out)
  end
end
