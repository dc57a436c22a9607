# frozen_string_literal: true

require_relative "../test_helper"

class ApiTest < TestCase
  def test_start_stop_and_start_again
    result = api(<<~RUBY)
      def first = nil
      def second = nil
      p [Rrtrace.started?, Rrtrace.stop, Rrtrace.start(output: "a.rrtrace"), Rrtrace.start, Rrtrace.started?]
      first
      p [Rrtrace.stop, Rrtrace.stop, Rrtrace.started?]
      File.binwrite("copy.rrtrace", File.binread("a.rrtrace"))
      first
      p Rrtrace.trace(output: "a.rrtrace") { second; :value }
      p catch(:out) { Rrtrace.trace(output: "b.rrtrace") { throw :out, Rrtrace.started? } }, Rrtrace.started?
      puts Rrtrace.visualizer_path
    RUBY
    assert_equal ["[false, false, true, false, true]", "[true, false, false]", ":value", "true", "false", File.join(ROOT, "libexec/rrtrace")],
      result.out.lines(chomp: true)
    assert_equal [["Object#first\n"], 0], read("copy.rrtrace").then { |trace| [trace.trees, trace.of("gap").size] }
    assert_equal ["Object#second"], read("a.rrtrace").calls.map { |row| row["name"] }
  end

  def test_with_no_display_it_records_to_a_file_and_says_where
    result = succeed(ruby(write("program.rb", "require 'rrtrace/run'\ndef work = nil\nwork")))
    file = result.err[/\Arrtrace: there is no display; recording to (.*\.rrtrace)\n\z/, 1]
    assert_equal dir, File.dirname(file)
    assert_equal ["Object#work\n"], read(File.basename(file)).trees
  end

  def test_a_window_that_cannot_open_falls_back_to_a_file
    write("program.rb", "def work = puts('ran')\nwork")
    result = succeed(rrtrace("program.rb", env: {"DISPLAY" => ":4711"}))
    assert_equal "ran\n", result.out
    file = result.err[/\Arrtrace: cannot open a window: .+; recording to (.*)\n\z/, 1]
    assert_equal ["Object#work\n"], read(File.basename(file)).trees
  end

  def test_bad_options_raise_and_leave_tracing_off
    result = api(<<~RUBY)
      [{colour: 1}, {events: [:nope]}, {engine: "fast"}, {mode: :flight, buffer: -1}, {output: "missing/t.rrtrace"}].each do |options|
        Rrtrace.start(**options)
      rescue Rrtrace::Error => error
        puts "\#{Rrtrace.started?} \#{error.message}"
      end
      Rrtrace.save("t.rrtrace") rescue puts $!.message
    RUBY
    [/^false unknown option colour/, /^false unknown event "nope"/, /^false unknown engine "fast"/, /^false buffer must be/,
      %r{^false cannot write .*missing/t.rrtrace: No such file}, /^saving needs the flight recorder/].zip(result.out.lines) do |expected, line|
      assert_match expected, line
    end
  end

  def test_many_cycles_leak_no_descriptor_thread_or_memory
    result = api(<<~RUBY)
      def usage = [Dir.children("/proc/self/fd").size, Dir.children("/proc/self/task").size, File.read("/proc/self/maps").scan("rrtrace").size]
      def resident = (GC.start; File.read("/proc/self/statm").split[1].to_i * 4096)
      def cycles(count) = count.times { |n| Rrtrace.trace(**(n % 10 == 0 ? {output: "t.rrtrace"} : {mode: :flight})) { n.to_s } }
      cycles(100)
      before = [usage, resident]
      cycles(Integer(ENV.fetch("CYCLES", 400)))
      p usage == before.first, resident - before.last < 4 << 20
    RUBY
    assert_equal "true\ntrue\n", result.out
  end

  def test_only_and_except_choose_calls_by_path
    write("app/models/order.rb", "def order = helper")
    write("app/helper.rb", "def helper = 1.to_s")
    source = "require './app/helper'\nrequire './app/models/order'\ndef main = order\nmain"
    assert_equal [["Object#helper", 1], ["Object#order", 0]], trace(source, "--only", "**/app/**").calls.map { |row| row.values_at("name", "depth") }
    assert_equal ["Object#order"], trace(source, "--only", "app/**", "--except", "**/helper.rb").calls.map { |row| row["name"] }
    assert_equal %w[Object#main Object#order], trace(source, "--only", "program.rb", "--only=app/models/*.rb").calls.map { |row| row["name"] }.sort
  end

  def test_the_program_keeps_its_input_arguments_and_status
    write("with space/program.rb", "\uFEFFp [$stdin.read, ARGV, $0]\r\nexit 7\r\n")
    result = rrtrace("-o", "with space/t.rrtrace", "with space/program.rb", "-o", "--help", stdin: "input")
    assert_equal [%(["input", ["-o", "--help"], "with space/program.rb"]\n), "", 7], [result.out, result.err, result.code]
  end

  def test_call_counts_equal_those_of_rubys_own_tracepoint
    result = api(<<~RUBY, env: {"ROUNDS" => "1"})
      require "json"
      require "yaml"
      require "zlib"
      counts = Hash.new(0)
      counter = TracePoint.new(:call, :c_call) { |point| counts[[point.event, point.defined_class, point.method_id]] += 1 }
      Rrtrace.trace(output: "t.rrtrace") { counter.enable { load #{File.join(ROOT, "bench/workloads/yaml_roundtrip.rb").dump} } }
      puts JSON.generate(counts.map { |(event, owner, name), count| [event, name, count] })
    RUBY
    expected = Hash.new(0)
    JSON.parse(result.out.lines.last).each { |event, name, count| expected[[event, name]] += count }
    found = Hash.new(0)
    read("t.rrtrace").report["methods"].each do |method|
      found[[method["path"] ? "call" : "c_call", method["name"].sub(/\A(#<.*?>|[^#.]+)[#.]/, "")]] += method["calls"] unless method["name"].start_with?("TracePoint")
    end
    assert_operator expected.values.sum, :>, 100_000
    assert_equal expected.sort, found.sort
  end
end
