# frozen_string_literal: true

require "test_helper"

class SaverTest < TestCase
  def start(options = "") = "Rrtrace.always_on(engine: :hooks, events: [:samples], listen: false, slower_than: 0, #{options})"

  def test_on_save_runs_on_another_thread_with_the_whole_file_and_harms_nothing
    result = api(<<~RUBY)
      Thread.abort_on_exception = true
      at_exit { Rrtrace.capture(name: "last") {} }
      #{start}
      go = Queue.new
      Rrtrace.on_save { |_, summary| (summary.name == "last") ? exit(3) : (go.pop and raise IOError, "no bucket") }
      Rrtrace.on_save { |path, summary| File.write(summary.name, [File.read(path), summary.kind, Thread.current == Thread.main, summary].join("\\n")) }
      Process.wait(fork { Rrtrace.capture(name: "forked") { sleep 0.05 } and go << 1 })
      Rrtrace.capture(name: "lost", dir: "program.rb/no") {}
    RUBY
    assert_equal ["an on_save block failed: IOError: no bucket", "cannot save", *["an on_save block failed: SystemExit: exit"] * 2].sort,
      result.err.lines(chomp: true).map { |line| line.delete_prefix("rrtrace: ").sub(/ \/.*/, "") }.sort
    *bytes, kind, on_main, sentence = File.binread(path("forked")).split("\n", -1)
    assert_equal [File.binread(Dir[path("tmp/traces/forked-*")].first), "capture", "false"], [bytes.join("\n"), kind, on_main]
    assert_match(/\Aforked took [\d.]+ m?s/, sentence)
    assert_equal [true, false], %w[last lost].map { |name| File.exist?(path(name)) }
  end

  def test_paths_are_ignored_or_have_their_own_threshold
    result = api(<<~'RUBY')
      thresholds = Rrtrace::Thresholds.new(1, {"/up/close" => 2, /\.csv\z/ => 3, "Mailers" => 4}, ["/", "/up", "/é/", /ping/])
      p ["/", "/a", "/up", "/up/1", "/upload", "/up/close/1", "/up/a.csv", "/é", "/a/ping", "Mailers::Job", "MailersJob", "/\xFF", "/\xFF".b, nil].map { |path| thresholds[path] }
      [{ignore: [1]}, {thresholds: {"/a" => "1"}}, {thresholds: []}, {secret: 1}].each { |wrong| Rrtrace::Rack.new(nil, **wrong) rescue puts $!.message }
    RUBY
    assert_equal <<~TEXT, result.out
      [nil, 1, nil, nil, 1, 2.0, 3.0, nil, nil, 4.0, 1, 1, 1, 1]
      a path or a job's class must be given as a String or a Regexp, not 1
      the threshold for "/a" must be a number, 0 or more, not "1"
      thresholds must be a Hash of seconds, not []
      secret must be a String
    TEXT
  end

  def test_streams_are_left_out_only_when_asked
    api(<<~RUBY)
      #{start}
      replies = {socket: [101, {}, []], cable: [-1, {}, []], events: [200, {"Content-Type" => "text/event-stream; charset=utf-8"}, []], page: [200, {}, []]}
      replies.to_a.product([[], :streams]) do |(name, reply), ignore|
        Rrtrace::Rack.new(proc { reply }, ignore:).call({"HTTP_UPGRADE" => "websocket", "rrtrace.group" => "case_\#{name}"})
      end
    RUBY
    assert_equal %w[cable events page page socket], Dir.children(path("tmp/traces")).map { |name| name[/case_(\w+)/, 1] }.sort
  end

  def test_only_the_right_secret_saves_on_demand_and_it_does_so_past_the_rate_limit
    api(<<~RUBY, env: BUNDLE)
      #{start("saves_per_minute: 0")}
      [nil, "", "sésame"].product([nil, "", "sesame", "sésame".b]).each_with_index do |(secret, given), number|
        env = {"PATH_INFO" => "/up", "HTTP_X_RRTRACE_SAVE" => given, "rrtrace.group" => "case\#{number}"}.compact
        Rrtrace::Rack.new(proc { [200, {}, []] }, secret:, ignore: "/up").call(env)
      end
    RUBY
    assert_equal ["case11"], Dir.children(path("tmp/traces")).map { |name| name[/case\d+/] }
  end
end
