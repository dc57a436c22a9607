# frozen_string_literal: true

require_relative "../../support/probes_case"

class AttachTest < ProbesCase
  # It works until told to stop, and keeps what it knows of itself in a file named after its pid.
  def serve(setup, *flags)
    write("server.rb", <<~RUBY)
      def work = sleep(0.002)
      Rrtrace.listen
      #{setup}
      (1..).each do |round|
        work
        File.write("\#{$$}.new", [round, Rrtrace.started?, Thread.list.size].join(" "))
        File.rename("\#{$$}.new", "\#{$$}.state")
        break if File.exist?("stop")
      end
    RUBY
    launch(RUBY, "-I", LIB, "-rrrtrace", *flags, "server.rb").tap { |server| state(server.pid) }
  end

  def state(pid) = wait_until("process #{pid}") { File.exist?(path("#{pid}.state")) && File.read(path("#{pid}.state")).split }

  def let_work(pid) = state(pid).first.to_i.then { |round| wait_until("some work") { state(pid).first.to_i > round + 5 } }

  def attach(pid, *flags, **options)
    launch(RUBY, EXE, "attach", pid.to_s, *flags, **options).tap do |command|
      wait_until("attach") { command.err.include?("attached to") || (!command.waiter.alive? && flunk(command.err)) }
      let_work(pid)
    end
  end

  def interrupt(command) = Process.kill(:INT, command.pid).then { succeed(command.finish) }

  def assert_back_to(expected, pid) = wait_until("the process to be as it was") { state(pid).drop(1) == expected }

  def assert_refused(reason, pid, *flags)
    result = rrtrace("attach", pid.to_s, "-o", "t.rrtrace", *flags)
    assert_equal 1, result.code
    assert_match(/\Arrtrace: cannot attach to process #{pid}: #{reason}.*\n\z/, result.err)
  end

  def test_it_records_until_interrupted_and_leaves_the_process_as_it_was
    server = serve("", "-rrrtrace/probes")
    before = state(server.pid).drop(1)
    %w[one two].each do |name|
      command = attach(server.pid, "-o", "#{name}.rrtrace")
      assert_refused "it is being traced already", server.pid
      interrupt(command)
      assert_back_to before, server.pid
      trace = read("#{name}.rrtrace")
      assert_operator trace.named("Object#work").size, :>=, 5
      assert_empty trace.of("c_call")
    end
    Process.kill(:KILL, attach(server.pid, "-o", "killed.rrtrace").pid)
    assert_back_to before, server.pid
    assert_refused "it has probes", server.pid, "--engine", "hooks"

    command = attach(server.pid, "-o", "last.rrtrace")
    write("stop", "")
    assert_equal ["", ""], succeed(server.finish).then { |result| [result.out, result.err] }
    succeed(command.finish)
    refute_empty read("last.rrtrace").named("Object#work")
  end

  def test_a_file_that_loads_during_a_filtered_attach_still_gets_probes
    write("lazy.rb", "def work = sleep(0.002)\n")
    server = serve("trap('USR1') { load 'lazy.rb' }", "-rrrtrace/probes")
    command = attach(server.pid, "-o", "t.rrtrace", "--only", "server.rb")
    Process.kill(:USR1, server.pid)
    let_work(server.pid)
    interrupt(command)
    interrupt(attach(server.pid, "-o", "later.rrtrace"))

    assert_equal [["server.rb"], ["lazy.rb"]], %w[t later].map { |name| read("#{name}.rrtrace").named("Object#work").map { |call| File.basename(call["path"]) }.uniq }
  end

  def test_it_takes_the_flight_buffer_of_a_forked_worker
    server = serve("def early = 1\nRrtrace.start(mode: :flight)\nchild = fork and File.write('child', child)\nearly\nRrtrace.reset", "-rrrtrace/probes")
    worker = Integer(File.read(path("child")))
    state(worker)
    succeed(rrtrace("attach", "-o", "t.rrtrace", worker.to_s))

    assert_equal [worker], read("t.rrtrace").named("Object#early").map { |call| call["pid"] }
    assert_refused "its flight recorder decides", server.pid, "--only", "*.rb"
  end

  def test_allocations_are_recorded_for_a_while_with_or_without_a_flight_recorder
    ["", "Rrtrace.start(mode: :flight, events: [:gc])"].each do |setup|
      FileUtils.rm_f(path("stop"))
      server = serve("#{setup}; $kept = []; def work = $kept.push('x' * 1000) && sleep(0.002)")
      2.times do
        interrupt(attach(server.pid, "-o", "t.rrtrace", "--events", "allocations", "--allocation-interval", "1"))
        leak = JSON.parse(succeed(rrtrace("memory", "t.rrtrace", "--json")).out)["retained"].first
        assert_equal ["String", "server.rb", 3], leak.values_at("class", "path", "line")
        assert_operator leak["bytes"], :>, 4000
      end
      unless setup.empty?
        saved = -> { succeed(rrtrace("attach", server.pid.to_s, "-o", "all.rrtrace")) && read("all.rrtrace").of("allocation").size }
        assert_equal saved.call, let_work(server.pid) && saved.call
      end
      write("stop", "")
      assert_empty succeed(server.finish).err
    end
  end

  # The program's own sockets and files then take all those numbers.
  DAEMON = <<~RUBY
    require "socket"
    3.upto(300) { |fd| IO.for_fd(fd).close rescue nil }
    doors = Array.new(250) { |n| n.even? ? UNIXServer.new("door\#{n}") : File.open("log\#{n}", "w") }
    guests = doors.grep(UNIXServer).first(110).map { |door| UNIXSocket.new(door.path) }
    check = -> { GC.start; doors.each(&:stat); doors.grep(UNIXServer).first(110).each(&:accept_nonblock); exit!(0) }
    Process.wait(fork { GC.start; doors.each(&:stat); exit!(0) })
    abort "the child lost a file" unless $?.success?
    at_exit(&check)
  RUBY

  def assert_daemon_unharmed(server)
    write("stop", "")
    assert_empty succeed(server.finish).err
    assert_equal [0], Dir[path("log*")].map { |log| File.size(log) }.uniq
  end

  def test_a_daemon_that_closed_all_descriptors_keeps_its_own_and_can_be_attached_to
    server = serve(DAEMON, "-rrrtrace/probes")
    interrupt(attach(server.pid, "-o", "t.rrtrace"))
    assert_operator read("t.rrtrace").named("Object#work").size, :>=, 5
    assert_daemon_unharmed server
  end

  # With no display, the live collector records to the file.
  def test_the_flight_recorder_of_such_a_daemon_is_followed_and_keeps_what_it_held
    server = serve("def early = 1\nRrtrace.start(mode: :flight)\nearly\n#{DAEMON}", "-rrrtrace/probes")
    2.times do |round|
      interrupt(attach(server.pid, "--live", "-o", "live#{round}.rrtrace"))
      assert_operator read("live#{round}.rrtrace").named("Object#work").size, :>=, 5
    end
    succeed(rrtrace("attach", server.pid.to_s, "-o", "t.rrtrace"))
    assert_equal 1, read("t.rrtrace").named("Object#early").size
    assert_match(/the buffer was moved/, read("t.rrtrace").notes.join)
    assert_daemon_unharmed server
  end

  def test_the_window_follows_a_flight_recorder_without_disturbing_it
    server = serve("def early = 1\nRrtrace.start(mode: :flight)\nearly", "-rrrtrace/probes")
    before = state(server.pid).drop(1)
    xvfb = launch("Xvfb", "-displayfd", "1", "-nolisten", "tcp")
    display = {"DISPLAY" => ":#{wait_until("Xvfb") { xvfb.out[/\d+(?=\n)/] }}"}
    command = attach(server.pid, "--live", "-o", "live.rrtrace", "--renderer", "sdl", env: display)
    window = wait_until("the window") { execute("xdotool", "search", "--name", "^rrtrace", env: display).out[/\d+/] }
    wait_until("the file to have calls") { read("live.rrtrace").named("Object#work").any? } # a signal leaves no time to write them
    Process.kill(:TERM, Integer(succeed(execute("xdotool", "getwindowpid", window, env: display)).out))
    succeed(command.finish)
    assert_back_to before, server.pid
    succeed(rrtrace("attach", server.pid.to_s, "-o", "t.rrtrace"))

    refute_empty read("live.rrtrace").named("Object#work")
    assert_equal 1, read("t.rrtrace").named("Object#early").size
  ensure
    Process.kill(:TERM, xvfb.pid).then { xvfb.finish } if xvfb
  end

  def test_a_child_forked_during_an_attach_is_not_traced_and_listens
    server = serve("trap('USR1') { child = fork and File.write('child', child) }")
    command = attach(server.pid, "-o", "t.rrtrace")
    Process.kill(:USR1, server.pid)
    child = wait_until("the child") { File.size?(path("child")) && Integer(File.read(path("child"))) }

    assert_equal %w[false 2], state(child).drop(1)
    interrupt(attach(child, "-o", "child.rrtrace"))
    assert_equal "true", state(server.pid)[1]
    interrupt(command)
    refute_empty read("child.rrtrace").named("Kernel#sleep")
  end

  def test_without_probes_a_jit_is_not_switched_off_unasked
    server = serve("RubyVM.const_set(:ZJIT, Module.new { def self.enabled? = true })\ndef work = GC.start")
    result = interrupt(attach(server.pid, "-o", "t.rrtrace"))

    assert_match(/Calls are not traced.*--engine hooks/, result.err)
    assert_empty read("t.rrtrace").calls
    refute_empty read("t.rrtrace").of("gc")
    assert_refused "it has no probes", server.pid, "--engine", "probes"
  end

  # Only root can become another user.
  def test_another_users_process_refuses
    server = serve("File.chmod(0o777, '.')\nProcess.euid.zero? ? Process::UID.change_privilege(65534) : def Process.euid = uid + 1")

    assert_refused "it belongs to another user", server.pid
  end

  # Stands for a listening process that does `conduct` once it has accepted `socket`.
  def stand_in(conduct)
    launch(RUBY, "-I", LIB, "-rsocket", "-rrrtrace/listener/line", "-e", <<~RUBY).tap { |server| wait_until("the stand-in") { server.out == "listening\n" } }
      $stdout.sync = true
      line = Rrtrace::Listener::Line
      server = UNIXServer.new(line.address($$))
      puts "listening"
      socket = server.accept
      #{conduct}
      sleep
    RUBY
  end

  def test_a_process_that_ends_after_its_greeting_is_a_failure
    assert_refused "it ended", stand_in("socket.shutdown(:RD)\nline.say(socket, :ok, false, 'server')").pid
  end

  def test_an_interrupt_while_waiting_for_an_answer_is_quiet
    server = stand_in("line.say(socket, :ok, false, 'server')\nline.hear(socket)\nputs 'asked'")
    command = launch(RUBY, EXE, "attach", server.pid.to_s)
    wait_until("the question") { server.out.include?("asked") }
    Process.kill(:INT, command.pid)

    assert_equal [Signal.list["INT"], ""], command.finish.then { |result| [result.status.termsig, result.err] }
  end

  def test_mistakes_get_one_line
    sleeper = launch("sleep", "60")
    assert_refused "it has not called Rrtrace.listen", sleeper.pid
    assert_refused "there is no such process", 999_999_999
    [[], ["abc"], ["0"], [sleeper.pid.to_s, "2"], [sleeper.pid.to_s, "--events", "none"]].each do |arguments|
      result = rrtrace("attach", *arguments)
      assert_equal [2, 1], [result.code, result.err.lines.size], result.err
    end
  end
end
