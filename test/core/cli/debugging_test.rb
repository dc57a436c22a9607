# frozen_string_literal: true

require "test_helper"
require_relative "../../../setup/rubies"

# The commands that answer the debugging questions, and `Rrtrace.ask`.
class DebugCommandsTest < TestCase
  def run_command(word, *arguments) = execute(CORE, word, "t.rrtrace", *arguments)

  def answer(...) = succeed(run_command(...)).out.force_encoding("UTF-8")

  def test_raises_groups_filters_and_hides_routine_control_flow
    write("lib/pay.rb", "def pay(n) = raise(ArgumentError, \"card \#{n} \\e[31m\")\n")
    trace(<<~RUBY, "--events", "raises")
      require "./lib/pay"
      def checkout(n) = (pay(n) rescue nil)
      [1, 1, 2].each { |n| checkout(n) }
      {}.fetch(:a) rescue nil
      items = [].each
      loop { items.next }
      begin; require "not/here"; rescue LoadError; end
    RUBY
    text = answer("raises")
    assert_match(/\A +3  ArgumentError\n +2× card 1 \\\S+\[31m\n +1× card 2 .*\n +raised at lib\/pay.rb:1 in Object#pay\n +from program.rb:2 in Object#checkout\n/, text)
    assert_match(/1  KeyError: key not found: :a\n/, text)
    assert_match(/^4 raises, and \d+ of routine control flow/, text)
    refute_match(/StopIteration|LoadError|\e/, text)
    assert_match(/StopIteration.*LoadError|LoadError.*StopIteration/m, answer("raises", "--all"))
    {%w[StopIteration] => "StopIteration", %w[Key] => "KeyError", %w[lib/] => "ArgumentError", %w[--path lib/*.rb] => "ArgumentError",
     %w[--class Key] => "KeyError", %w[-n 1] => "ArgumentError"}.each do |filter, expected|
      assert_equal [expected], answer("raises", *filter).scan(/^ +\d+  (\w+)/).flatten.uniq
    end
    assert_equal "No matching raises.\n", answer("raises", "--class", "Key", "--path", "lib/")
  end

  def trace_rescues(source)
    newest = Rubies.all.last
    succeed(execute(newest.path, EXE, "-o", "t.rrtrace", "--events", "raises", write("program.rb", source), env: newest.env))
  end

  def test_raises_says_where_one_was_rescued_on_a_ruby_that_tells
    trace_rescues("def pay = raise('no')\ndef checkout\n  pay\nrescue\n  nil\nend\ncheckout\n")
    assert_match(/rescued at program.rb:[45] in Object#checkout/, answer("raises"))
  end

  def test_a_rescue_finds_its_raise_although_addresses_are_reused_and_objects_move
    trace_rescues(<<~RUBY)
      Thread.report_on_exception = false
      def lost = raise("lost")
      def unwind
        raise "caught"
      ensure
        GC.verify_compaction_references(expand_heap: false, toward: :empty)
      end
      def catcher = (unwind rescue nil)
      20.times do
        Array.new(20) { Thread.new { lost } }.each { |thread| Thread.pass while thread.alive? }
        GC.start
        catcher
      end
    RUBY
    numbers = read("t.rrtrace").of("raise").map { |row| row["exception"] }
    assert_operator numbers.uniq.size, :<, numbers.size
    lost, caught = answer("raises").split("\n\n")
    assert_match(/\A +400  RuntimeError: lost\n/, lost)
    refute_match(/rescued/, lost)
    assert_match(/\A +20  RuntimeError: caught\n.*\n +rescued at program.rb:8 in Object#catcher\z/m, caught)
  end

  def test_a_flood_of_messages_takes_bounded_memory_and_hides_no_later_raise
    trace(<<~'RUBY', "--events", "raises")
      def flood(n) = raise("#{n} #{"x" * 990}")
      def late = raise(IOError, "closed")
      150_000.times { |n| flood(n) rescue nil }
      late rescue nil
    RUBY
    result = succeed(execute("time", "-f", "%M", CORE, "raises", "t.rrtrace"))
    text = result.out.force_encoding("UTF-8")
    counts = text.match(/and (\S+) other messages\n +and (\S+)× with further messages, too many to tell apart/)&.captures
    assert_equal 150_000 - 3, counts.to_a.sum { |count| count.delete(",").to_i }
    assert_match(/1  IOError: closed\n +raised at program.rb:2 in Object#late\n +from program.rb:4/, text)
    assert_operator Integer(result.err.lines.last), :<, 120 << 10
  end

  def test_callers_works_on_a_trace_of_all_calls
    trace(<<~RUBY)
      module Shop
        def self.total = 1
        def self.often = 3.times { total }
        def self.seldom = total
      end
      Shop.seldom; Shop.often; Shop.total
    RUBY
    assert_equal <<~TEXT, answer("callers", "total")
      5 calls of Shop.total
              3  Shop.often  program.rb:3
              1  Shop.seldom  program.rb:4
              1  (the top level, or no traced method)
    TEXT
    missing = run_command("callers", "Shop.totl")
    assert_equal 1, missing.code
    assert_match(/no call of Shop.totl; did you mean Shop.total/, missing.err)
    assert_match(/--events defines/, run_command("defines", "Shop.total").err)
    assert_match(/--watch/, answer("assigns"))
  end

  def test_assigns_filters_by_variable_and_class
    trace(<<~'RUBY', "--watch", "Base@a", "--watch", "@b")
      class Base; def set(value) = (@a = @b = value); def inspect = abort; end
      class Sub < Base; end
      Base.new.set(Base.new)
      Sub.new.set("\e" + "x" * 500)
    RUBY
    assert_equal %w[Base@b Base@a Sub@b Sub@a], answer("assigns").scan(/\w+@\w/)
    %w[Base@a Base#@a ::Base.@a].each { |filter| assert_equal %w[Base@a Sub@a], answer("assigns", filter).scan(/\w+@\w/) }
    assert_match(/Base@b = #<Base>\n.*Sub@b = "\\[^\n]*x{195}…\n/m, answer("assigns", "@b"))
    assert_equal 1, run_command("assigns", "@c").code
  end

  def test_a_watch_goes_with_either_engine
    scenario = File.read(File.join(ROOT, "test/scenarios/accessors_and_ivars.rb"))
    {"hooks" => "calls,c_calls", "probes" => "calls"}.each do |engine, events|
      found = trace(scenario, "--engine", engine, "--events", events, "--watch", "@level")
      assert_equal %w[1 2 3 nil 5 6], found.of("assign").map { |row| row["value"] }
      assert_equal 2, found.named("Tank#top_up").size
      assert_equal ["c_call"], found.named("Tank#level=").map { |row| row["kind"] } if engine == "hooks"
      assert_empty found.rows.map { |row| row["name"] }.grep(/Rrtrace|UnboundMethod|InstructionSequence#/)
    end
  end

  def test_a_watchs_stand_ins_hold_no_class_and_run_no_code_of_the_programs
    found = trace(<<~'RUBY', "--events", "raises", "--watch", "@level")
      class Base; end
      300.times { Class.new(Base) { attr_writer :level }.new.level = 1 }
      3.times { GC.start }
      p Base.subclasses.size < 100
      class Tank
        attr_writer :level
        def self.method_added(name) = puts("heard of #{name}")
      end
      name = Object.new
      def name.to_str = "bad".tap { puts "converted" }
      p((Tank.new.instance_variable_set(name, 1) rescue $!.name), (Tank.new.instance_variable_set(1, 1) rescue $!.message))
      p Tank.instance_variables
    RUBY
    assert_equal succeed(ruby("program.rb")).out, found.result.out
    assert_match(/\Atrue\nconverted\n/, found.result.out)
    assert_equal 300, found.of("assign").size
  end

  def test_says_what_never_matched
    found = trace(<<~RUBY, *%w[--target Order#totl --target Order#total --target Order#tax --watch @totl --watch Ordr@total --watch @tax])
      class Order; def total = @total = 1; def tax = @tax = 1; end
      Process.wait(fork { Order.new.tax })
    RUBY
    said = found.result.err.lines(chomp: true).map { |line| line.delete_prefix("rrtrace: ") }
    assert_equal said.sort, found.notes.grep(/never matched/).sort
    [/target Order#totl never matched: no such method was defined; did you mean Order#total/, /target Order#total never matched: it was never called/,
      /watch @totl never matched: nothing assigned it; did you mean @total/, /watch Ordr@total never matched: .* did you mean Order/]
      .each { |expected| assert_match expected, said.join("\n") }
    assert_equal 4, said.size
    assert_match(/note: watch @totl never matched/, run_command("assigns").err)
  end

  def test_refuses_a_malformed_question_before_the_program_runs
    write("program.rb", "puts 'ran'")
    [%w[--target total], %w[--target Order#], %w[--watch bar], %w[--watch @1], ["--watch", "@a b"], ["--target", "\xff".b]].each do |flags|
      result = rrtrace("-o", "t.rrtrace", *flags, "program.rb")
      assert_equal [2, "", 1], [result.code, result.out, result.err.lines.size], result.err
      assert_match(/such as/, result.err)
    end
  end

  def test_ask_gives_objects_and_leaves_no_file_or_gem
    FileUtils.mkdir(path("tmp"))
    result = api(<<~RUBY, env: {"TMPDIR" => path("tmp")})
      class Cart; def add = (@size = 1; raise "full" rescue nil); end
      gems = Gem.loaded_specs.keys
      answers = Rrtrace.ask(events: %i[raises defines], target: "Cart#add", watch: "@size") { def extra; end; Cart.new.add; :done }
      p answers, answers.value, answers.raises[0].message, answers.calls[0].name, answers.defines[0].name, answers.assigns[0].value
      p((Rrtrace.ask { raise IOError } rescue $!.class), Rrtrace.started?, Gem.loaded_specs.keys - gems)
      Rrtrace.trace(mode: :flight) { p((Rrtrace.ask {} rescue $!.class)) }
    RUBY
    assert_equal <<~TEXT, result.out
      #<Rrtrace::Answers raises: 1, calls: 1, defines: 1, assigns: 1>
      :done
      "full"
      "Cart#add"
      "Object#extra"
      "1"
      IOError
      false
      []
      Rrtrace::Error
    TEXT
    assert_empty Dir.children(path("tmp"))
  end

  def test_a_flight_recorder_stays_flat_under_endless_messages_and_classes
    result = api(<<~'RUBY')
      Rrtrace.start(mode: :flight, buffer: 1 << 20, events: [:raises])
      20_000.times { |n| Class.new { def go(n) = raise("message #{n}") }.new.go(n) rescue nil }
      Rrtrace.save("t.rrtrace")
    RUBY
    assert_empty result.err
    assert_equal "message 19999", read("t.rrtrace").of("raise").last["message"]
    assert_operator File.size(path("t.rrtrace")), :<, 1 << 20
    assert_equal 1, read("t.rrtrace").of("raise").map { |row| row["method"] }.uniq.size
  end
end
