# frozen_string_literal: true

require_relative "../../support/chromium"

# What a user of Windows does first.
class WindowsChecks < TestCase
  FIB = "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)\np fib(15)\n"
  LINUX_CORE = File.expand_path("../../libexec/rrtrace-core", ROOT)

  def fib_calls(trace) = trace.stats("Object#fib")&.fetch("calls")

  %w[hooks probes].each do |engine|
    define_method(:"test_a_script_is_traced_with_#{engine}") do
      trace = trace(FIB, "--engine", engine)
      assert_equal ["610\n", "", 1973], [trace.result.out, trace.result.err, fib_calls(trace)]
      assert_empty trace.notes.grep(/public API/)
      assert_equal 1, trace.notes.grep(/System calls are not seen/).size
    end
  end

  def test_probed_code_is_cached
    cached = 2.times.map do
      trace(FIB, "--engine", "probes", env: {"RRTRACE_CACHE" => "Z:#{path("cache")}"})
      Dir["#{dir}/cache/*.probed"].to_h { |file| [file, File.mtime(file)] }
    end
    refute_empty cached.first
    assert_equal(*cached)
  end

  def test_a_command_and_the_rubies_that_it_starts_are_traced
    write("child.rb", FIB)
    write("parent.rb", "#{FIB}system(RbConfig.ruby, 'child.rb')\nexit 3")
    result = rrtrace("-o", "t.rrtrace", "--", "ruby", "parent.rb")
    assert_equal [3, "610\n610\n", ""], [result.code, result.out, result.err]
    assert_equal [1973, 1973], read("t.rrtrace").named("Object#fib").map { |row| row["pid"] }.tally.values
  end

  def test_samples_find_a_busy_method
    trace = trace("def spin(stop = Time.now + 2) = (nil until Time.now > stop)\nspin", "--events", "samples")
    assert_operator trace.of("sample").count { |row| row["stack"].to_s.include?("Object#spin") }, :>, 10
  end

  def test_the_flight_recorder_saves
    api("Rrtrace.start(mode: :flight)\n#{FIB}Rrtrace.save('t.rrtrace')")
    assert_equal 1973, fib_calls(read("t.rrtrace"))
  end

  def test_always_on_saves_only_the_slow_unit
    api(<<~RUBY)
      Rrtrace.always_on(slower_than: 1, dir: "traces")
      Rrtrace.capture(name: "quick") { nil }
      Rrtrace.capture(name: "slow") { sleep 1.1 }
    RUBY
    saved = wait_until("a save") { Dir.glob("traces/*.rrtrace", base: dir).then { |files| files if files.any? } }
    assert_equal [1], saved.map { |file| read(file).named("slow").size }
    assert_includes succeed(rrtrace("why", "traces")).out, "slow"
  end

  def test_every_reading_command_says_what_it_says_on_linux
    folder = "my 遅い é"
    write("#{folder}/app.rb", "#{FIB}@kept = Array.new(2000) { 'x' * 50 }\n(raise 'no' rescue nil)\nRrtrace.capture(name: 'unit', slower_than: 60) { fib(18) }")
    write("#{folder}/main.rb", "require './#{folder}/app'") # Ruby knows its main script only by the local code page
    file = "#{folder}/é 遅.rrtrace"
    succeed(rrtrace("-o", file, "--events", "calls,gc,raises,defines,allocations", "--watch", "@kept", "#{folder}/main.rb"))
    assert_includes read(file).named("Object#fib").first["path"], "#{folder}/app.rb"
    # `why` quotes the source. On Linux, its path "Z:/tmp/..." is a relative one.
    FileUtils.mkdir_p(File.dirname(path("Z:#{dir}")))
    File.symlink(dir, path("Z:#{dir}"))
    assert_includes succeed(rrtrace("why", file)).out, "app.rb:1  def fib(n)"

    [*%w[report dump why memory raises defines assigns].map { |command| [command, file] }, ["explain", file, "Object#fib"],
      ["callers", file, "Object#fib"], ["diff", file, file], ["report", folder]].each do |arguments|
      assert_equal(*[execute(LINUX_CORE, *arguments), rrtrace(*arguments)].map { |result| succeed(result).out.gsub(dir, "") }, arguments.first)
    end
    succeed(rrtrace("export", file, "-o", "#{folder}/é.pftrace"))
    succeed(execute(LINUX_CORE, "export", file, "-o", "linux.pftrace"))
    assert_equal File.binread(path("linux.pftrace")), File.binread(path("#{folder}/é.pftrace"))
  end

  def test_doctor_says_what_windows_lacks_and_how_to_get_the_rest
    said = rrtrace("doctor").out
    assert_equal ["recording", "reports", "exports", "probes", "browser window"], said.scan(/^  yes  (\w+(?: \w+)?)/).flatten
    assert_match(/^  no   fork /, said)
    assert_match(/^  ridk exec pacman -S --needed mingw-w64-x86_64-pkgconf /, said)
  end

  def test_the_browser_window_shows_a_saved_trace
    trace(FIB)
    viewer = launch(RUBY, EXE, "view", "t.rrtrace")
    in_browser(viewer) { |page| find(page, "Object#fib") }
    succeed(viewer.finish(30))
  end

  def test_the_browser_window_shows_a_live_trace
    earlier = scratch_files
    program = launch(RUBY, EXE, write("program.rb", "def tick = sleep(0.01)\ntick until File.exist?('stop')"))
    in_browser(program) do |page|
      wait_until("a live title") { page.title.end_with?("program.rb (live)") }
      assert_equal 1, (scratch_files - earlier).size
      write("stop", "")
      wait_until("the end of the program") { page.title.end_with?("program.rb") }
      find(page, "Object#tick")
    end
    succeed(program.finish(30))
    wait_until("the scratch file to go") { (scratch_files - earlier).empty? }
  end

  private

  def scratch_files = Dir["#{Dir.home}/.cache/rrtrace/windows.wine/drive_c/users/*/{,AppData/Local/}Temp/rrtrace-*"]

  def control(page, letter) = page.command("Input.dispatchKeyEvent", type: "keyDown", key: letter, code: "Key#{letter.upcase}", modifiers: 2)

  def find(page, name)
    control(page, "f")
    page.keyboard.type(name)
    page.keyboard.type(:enter)
    wait_until("#{name} to be found") { page.title.end_with?(name) }
  end

  def in_browser(program)
    address = wait_until("the address") { program.err[%r{http://127\.0\.0\.1:\d+/\h{32}}] }
    page = (chromium = Chromium.open(800, 500)).create_page
    page.go_to(address)
    wait_until("a title") { page.title.match?(/program\.rb|t\.rrtrace/) }
    yield page
    control(page, "q")
    wait_until("the window to close") { page.at_css("p").text.include?("closed") }
  ensure
    chromium&.quit
  end
end
