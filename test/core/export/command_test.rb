# frozen_string_literal: true

require "io/wait"
require "pty"
require "zlib"
require_relative "../../test_helper"
require_relative "readers"

# How `rrtrace export` cuts a trace down, and how it treats files, pipes and terminals.
class ExportCommandTest < TestCase
  include Readers

  PROGRAM = <<~RUBY
    def quick = 1
    def slow = sleep(0.02)
    def both = quick && slow
    def elsewhere = quick
    both
    Thread.new { Thread.current.name = "worker"; elsewhere }.join
  RUBY

  def record(source = PROGRAM) = trace(source, "--events", "calls,threads")

  def run_export(*arguments, **options) = execute(CORE, "export", "t.rrtrace", *arguments, **options)

  def events(*flags) = JSON.parse(succeed(run_export("-o", "-", "--format", "chrome", *flags)).out)["traceEvents"]

  def calls(*flags) = events(*flags).select { |event| event["cat"] == "call" }

  def names(*flags) = calls(*flags).map { |event| event["name"].delete_prefix("Object#") }.sort

  def assert_refused(code, message, result)
    assert_equal [code, 1], [result.code, result.err.lines.size], result.err
    assert_match message, result.err
  end

  def test_from_and_to_trim_spans_and_keep_their_ancestors
    from = record.named("Object#slow").first["start_ns"] + 1000
    found = calls("--from", "#{from}ns", "--to", "#{from + 5000}ns")
    assert_equal %w[Object#slow Object#both], found.map { |event| event["name"] }
    assert_equal [[from / 1000.0, 5, {"clipped" => true}]] * 2, found.map { |event| event.values_at("ts", "dur", "args") }
  end

  def test_threads_are_picked_by_name_or_number
    main = record.named("Object#both").first["thread"]
    assert_equal %w[elsewhere quick], names("--thread", "worker")
    assert_equal %w[both quick slow], names("--thread", main.to_s)
    assert_equal names, names("--thread", "worker,#{main}")
    assert_refused 1, /no thread "wroker"; it has .*\(worker\)/, run_export("-o", "t.json", "--thread", "wroker")
  end

  def test_min_duration_leaves_the_time_with_the_parent
    both = record.named("Object#both").first["duration_ns"]
    assert_equal %w[both], names("--min-duration", "#{both}ns") - %w[elsewhere quick]
    assert_includes succeed(run_export("-o", "-", "--format", "folded", "--min-duration", "#{both}ns")).out.lines, "Object#both #{both}\n"
    assert_match(/export is empty/, succeed(run_export("-o", "t.folded", "--min-duration", "60min")).err)
  end

  def test_wrong_usage
    record
    assert_refused 2, /needs -o OUT/, run_export
    assert_refused 2, /t\.txt implies no format/, run_export("-o", "t.txt")
    assert_refused 2, /did you mean perfetto\?/, run_export("-o", "t", "--format", "perfeto")
    %w[-1s 5x 1e3ms nan 0x10 .].each { |time| assert_refused 2, /--from needs a time/, run_export("-o", "t.json", "--from", time) }
    assert_refused 2, /later than --from/, run_export("-o", "t.json", "--from", "2s", "--to", "1s")
    assert_refused 1, /the trace ends at/, run_export("-o", "t.json", "--from", "60min")
    assert_refused 1, %r{cannot write none/t.json: No such file}, run_export("-o", "none/t.json")
    File.link(path("t.rrtrace"), path("same.json"))
    assert_refused 2, /is the trace itself/, run_export("-o", "same.json")
    assert_equal %w[program.rb same.json t.rrtrace], Dir.children(dir).sort
  end

  def test_the_file_is_private_and_replaces_an_old_one_only_when_whole
    record
    File.symlink(write("old file.json", "precious"), path("link.json"))
    assert_refused 1, /File too large/, run_export("-o", "link.json", rlimit_fsize: 200)
    assert_equal "precious", File.read(path("old file.json"))
    assert_equal ["link.json", "old file.json", "program.rb", "t.rrtrace"], Dir.children(dir).sort

    succeed(run_export("-o", "link.json", umask: 0))
    assert File.symlink?(path("link.json"))
    assert_equal 0o600, File.stat(path("old file.json")).mode & 0o777
    assert_equal events, JSON.parse(File.read(path("old file.json")))["traceEvents"]
  end

  def test_a_loss_is_shown_or_else_said
    record
    File.open(path("t.rrtrace"), "r+b") { |file| file.pwrite([9, 0, Zlib.crc32([9, 0].pack("Q<V"))].pack("Q<VV"), 40) }
    assert_equal [{"dropped" => 9}], events("--thread", "worker").select { |event| event["cat"] == "gap" }.map { |gap| gap["args"] }
    assert_equal ["9"], perfetto(export("t.rrtrace", "t.pftrace")).select { |slice| slice["category"] == "gap" }.map { |gap| gap["args"]["dropped"] }
    %w[t.speedscope.json t.pprof t.folded].each { |name| assert_match(/9 records were dropped/, succeed(run_export("-o", name)).err) }
  end

  def test_pprof_profiles_of_two_processes_merge_and_keep_their_request_labels
    source = <<~RUBY
      require "rrtrace"
      def handle = [201, {}, []]
      app = Rrtrace::Rack.new(->(_) { handle }, slower_than: 0, dir: "traces")
      env = {"REQUEST_METHOD" => "POST", "PATH_INFO" => "/orders", "HTTP_X_REQUEST_ID" => ARGV[0], "HTTP_TRACEPARENT" => ARGV[1]}
      app.call(env)
    RUBY
    parent = "00-#{"a" * 32}-#{"b" * 16}-01"
    %w[one two].each { |id| succeed(ruby(write("app.rb", source), id, parent)) }
    profiles = Dir[path("traces/*.rrtrace")].map { |file| export(file, "#{file}.pb.gz") }
    labels = pprof(*profiles).select { |sample| sample.stack.first == "Object#handle" }.map(&:labels)
    assert_equal %w[one two], labels.map { |set| set["request_id"] }.sort
    assert_equal 2, labels.map { |set| set["pid"] }.uniq.size
    assert_equal [["POST /orders", "POST", "/orders", "201", parent]], labels.map { |set| set.values_at(*%w[request method path status traceparent]) }.uniq
  end

  # A million calls, each with a stack of its own.
  BRANCHING = "def a(n) = n.zero? || (a(n - 1) && b(n - 1))\ndef b(n) = n.zero? || (a(n - 1) && b(n - 1))\na(19)\n"

  def test_large_exports_stream_in_bounded_memory
    record(BRANCHING)
    %w[perfetto chrome speedscope firefox pprof folded].each do |format|
      succeed(run_export("-o", File::NULL, "--format", format, rlimit_as: 56 << 20))
    end
    assert_refused 1, /TMPDIR/, run_export("-o", File::NULL, "--format", "speedscope", env: {"TMPDIR" => path("none")})
  end

  def test_spooled_events_come_out_whole_and_in_order
    total = record(BRANCHING.sub("19", "17")).stats("Object#b")["total_ns"]
    frames = speedscope(export("t.rrtrace", "t.speedscope.json").tap { |name| assert_operator File.size(path(name)), :>, 16 << 20 }).first["frames"]
    assert_equal total, frames.find { |frame| frame["name"] == "Object#b" }["total"]
  end

  # A long name makes a large export out of few calls.
  WORDY = "name = 'x' * 4000\nObject.define_method(name) {}\nname = name.to_sym\n100_000.times { send(name) }\n"

  def test_a_terminal_gets_progress_and_hears_of_an_export_too_big_for_its_viewer
    record(WORDY)
    PTY.open do |screen, terminal|
      succeed(execute(CORE, "export", "t.rrtrace", "-o", File::NULL, "--format", "chrome", err: terminal))
      assert_match(/\A\rrrtrace: exporting, \d+%.*\r +\rrrtrace: warning: .*At 4\d\d MB .*--min-duration/, screen.gets)
    end
    refute_match(/exporting/, succeed(run_export("-o", File::NULL, "--format", "chrome")).err)
  end

  def test_a_closed_pipe_is_a_quiet_end
    record(WORDY)
    IO.pipe do |reader, writer|
      program = launch(CORE, "export", "t.rrtrace", "-o", "/dev/stdout", "--format", "chrome", out: writer)
      assert_equal "{", reader.read(1)
      reader.close
      assert_empty succeed(program.finish).err
    end
  end

  # Its stderr is a terminal that takes no output, which holds it at its first word of progress.
  def test_an_interrupted_export_leaves_the_old_file_and_nothing_else
    record(WORDY)
    write("t.pftrace", "precious")
    PTY.open do |screen, terminal|
      screen.write("\C-s")
      wait_until("the terminal to stop") { !terminal.wait_writable(0) }
      program = launch(CORE, "export", "t.rrtrace", "-o", "t.pftrace", err: terminal)
      wait_until("the export to start") { Dir.children(dir).size == 4 }
      Process.kill(:TERM, program.pid)
      assert_equal Signal.list["TERM"], program.finish.status.termsig
    end
    assert_equal [%w[program.rb t.pftrace t.rrtrace], "precious"], [Dir.children(dir).sort, File.read(path("t.pftrace"))]
  end
end
