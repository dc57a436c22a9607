# frozen_string_literal: true

require_relative "../test_helper"

class HangsTest < TestCase
  # Probes would need a gem on some Rubies.
  WITHOUT_PROBES = "engine: :hooks, events: %i[samples threads syscalls locks loads]"

  # Each of two threads holds one lock and wants the other's.
  DEADLOCK = <<~RUBY
    require "monitor"
    def take(first, second, go) = first.synchronize { go.pop; second.synchronize {} }
    mutex, monitor, go = Mutex.new, Monitor.new, Queue.new
    pair = {"ann" => [mutex, monitor], "bob\\e[2J" => [monitor, mutex]}.map { |name, locks| Thread.new { take(*locks, go) }.tap { |thread| thread.name = name } }
    Thread.pass until go.num_waiting == 2
    go.close
    Thread.pass until go.num_waiting == 0 && pair.all?(&:stop?)
  RUBY

  HOLD = <<~RUBY
    class Report
      define_method(:build) { [1].each { Module.new.const_set(:Inner, Class.new { def run = require_relative("holder") }).new.run } }
    end
  RUBY

  def start(source)
    launch(RUBY, "-I", LIB, "-rrrtrace", write("program.rb", source)).tap do |program|
      wait_until("the program to be ready") { File.exist?(path("ready")) || (!program.waiter.alive? && flunk(program.err)) }
    end
  end

  def stacks(program) = JSON.parse(succeed(rrtrace("stacks", program.pid.to_s, "--json")).out)

  def own_frames(row) = row["stack"].select { |frame| frame["path"]&.end_with?("program.rb") }.map { |frame| frame.values_at("name", "line") }

  def saved = Dir[path("saved/*.rrtrace")].map { |file| read("saved/#{File.basename(file)}") }

  # A library whose loading is a C call that keeps the GVL for good. It needs no header of Ruby's.
  def build_holder
    write("holder.c", "#include <fcntl.h>\n#include <unistd.h>\nvoid Init_holder(void) { creat(\"ready\", 0600); for (;;) pause(); }")
    succeed(execute("cc", "-shared", "-fPIC", "-o", "holder.so", "holder.c"))
  end

  def test_stacks_names_each_wait_its_holder_and_a_deadlock
    program = start("Rrtrace.listen\n#{DEADLOCK}File.write('ready', '')\npair.first.join")
    answer = wait_until("all to have waited a while") { stacks(program).then { |now| now if now["threads"].all? { |thread| thread["for_ns"].to_i > 2e8 } } }
    main, ann, bob = answer["threads"]
    assert_equal [["main", "suspended", "the end of ann", nil], ["ann", "suspended", "Monitor", "bob\e[2J"], ["bob\e[2J", "suspended", "Mutex", "ann"]],
      answer["threads"].map { |thread| [thread["name"], thread["state"], thread["waiting_for"].sub(/ 0x\h+/, ""), thread["held_by"]] }
    assert_equal [[ann["thread"], bob["thread"]]], answer["deadlocks"]
    assert_equal [["block in Object#take", 3], ["Object#take", 3]], own_frames(ann).first(2)
    assert_equal [["<main>", 10]], own_frames(main)
    text = succeed(rrtrace("stacks", program.pid.to_s)).out
    assert_match(/\ADeadlock:\n  ann is waiting for Monitor 0x\h+, held by bob/, text)
    refute_includes text, "\e"
  end

  def test_a_save_has_the_stack_of_each_thread_and_how_long_it_has_waited
    api(<<~RUBY)
      #{DEADLOCK}Rrtrace.always_on(#{WITHOUT_PROBES}, listen: false)
      sleep 0.6
      Rrtrace.save("first.rrtrace")
      Rrtrace.save("second.rrtrace")
    RUBY
    %w[first second].each do |name|
      trace = read("#{name}.rrtrace")
      ann = trace.of("thread").find { |row| row["thread_name"] == "ann" }["thread"]
      samples = trace.of("sample").select { |row| row["thread"] == ann }
      assert_equal [["block in Object#take", 2]], samples.map { |row| own_frames(row).first }.uniq
      assert_operator samples.last["waiting_ns"], :>, 3e8
      assert_in_delta samples.last["waiting_ns"], samples.sum { |row| row["weight_ns"] }, 3e8
    end
  end

  def test_without_samples_a_save_has_them_only_for_other_threads
    api(<<~RUBY)
      Rrtrace.start(mode: :flight)
      Rrtrace.save("alone.rrtrace")
      Thread.new { sleep }.then { |thread| Thread.pass until thread.stop? }
      Rrtrace.save("both.rrtrace")
    RUBY
    assert_equal [[], [[2, "Kernel#sleep"]]], %w[alone both].map { |name| read("#{name}.rrtrace").of("sample").map { |row| row.values_at("thread", "name") } }
  end

  def test_an_attach_starts_with_the_stack_of_each_thread
    program = start("Rrtrace.listen\n#{DEADLOCK}File.write('ready', '')\nsleep")
    attach = launch(RUBY, EXE, "attach", program.pid.to_s, "-o", "t.rrtrace")
    wait_until("the attach") { attach.err.include?("attached") }
    Process.kill(:INT, attach.pid)
    succeed(attach.finish)
    samples = wait_until("the file") { read("t.rrtrace").of("sample").then { |rows| rows if rows.size >= 6 } }
    assert_equal ["<main>", "block in Object#take", "block in Object#take"], samples.uniq { |row| row["thread"] }.map { |row| own_frames(row).dig(0, 0) }.sort
  end

  def test_an_overdue_unit_is_saved_while_it_runs_in_a_forked_worker_too
    [true, false].each do |listen|
      FileUtils.rm_rf([path("saved"), path("ready")])
      start(<<~RUBY)
        Rrtrace.always_on(#{WITHOUT_PROBES}, dir: "saved", slower_than: 0.1, overdue_after: 0.9, listen: #{listen})
        def stuck = IO.pipe.then { |reader, writer| File.write("ready", Thread.list.size); reader.read }
        Process.wait(fork { Rrtrace.capture(name: "import") { stuck } })
      RUBY
      trace = wait_until("the save") { saved.first }
      assert_match(/\A(import|capture)-\d+T[\d.]+Z-\d+-capture-\d+ms\.rrtrace\z/, File.basename(trace.file))
      assert_equal listen ? "2" : "1", File.read(path("ready"))
      assert_equal ["import"], trace.of("span").map { |row| row["name"] }
      waiting = trace.of("sample").find { |row| row["waiting_ns"] }
      assert_equal ["IO#read", ["block in Object#stuck", 2]], [waiting["name"], own_frames(waiting).first]
      assert_operator waiting["weight_ns"], :>, 1e8
    end
  end

  def test_a_c_call_that_keeps_the_gvl_is_named_by_stacks_and_in_a_save
    build_holder
    program = start(<<~RUBY)
      #{HOLD}Rrtrace.always_on(#{WITHOUT_PROBES}, dir: "saved", slower_than: 0.1, overdue_after: 0.5)
      Thread.new { sleep }.then { |thread| Thread.pass until thread.stop? }
      Rrtrace.capture { Report.new.build }
    RUBY
    answer = stacks(program)
    assert_equal %w[running suspended], answer["threads"].map { |thread| thread["state"] }
    assert_match(/a C call holds the GVL/, answer["note"])
    last_sample = wait_until("the save") { saved.first }.of("sample").reverse.find { |row| row["thread"] == 1 }
    [answer["threads"].first, last_sample].each do |row|
      assert_equal "Kernel#require_relative", row["stack"].first["name"]
      assert_equal [["(anonymous)::Inner#run", 2], ["block (2 levels) in Report#build", 2], ["Report#build", 2], ["block in <main>", 6], ["<main>", 6]], own_frames(row)
    end
  end
end
