# frozen_string_literal: true

require_relative "../../support/probes_case"

# What depends on the VM: the rewritten code's meaning, the names, and the pairing of calls.
class ProbesTest < ProbesCase
  MEANINGS = File.read(File.join(ROOT, "test/lib/probes/programs/meanings.rb.txt"), encoding: "UTF-8")

  HIGHLIGHTS = <<~RUBY
    def first(a) = a.size + nil.missing(a); def second(a) [a].each { |b| b.size.absent + 1 } end
    def third(a)
      a.size + Missing::Thing
    end
    %i[first second third].product([["é"], []]) do |name, arguments|
      send(name, *arguments)
    rescue => error
      puts error.respond_to?(:detailed_message) ? error.detailed_message : error.message
    end
    [1].each { |n| n.abs.nothing }
  RUBY

  def test_programs_mean_the_same
    write("meanings.rb", MEANINGS)
    write("bom.rb", "\uFEFF#{HIGHLIGHTS.sub(/^\[1\].*/, "").gsub("\n", "\r\n")}")
    write("sjis.rb", "# coding: Shift_JIS\ndef 表示(a = \"表\") a end\np 表示.bytes, 表示.encoding\n".encode("Shift_JIS"))
    write("warns.rb", "def warns\n  unused = {a: 1, a: 2}\nend\n")
    write("main.rb", "%w[meanings bom sjis warns].each { |name| require_relative name }\np $0 == __FILE__, caller, DATA.read\n#{HIGHLIGHTS}__END__\ndata\n")
    trace = assert_same_behaviour("main.rb")

    assert_includes trace.result.out, "^^^^^^^^"
    assert_includes trace.result.err, "duplicated"
    assert_equal 2, counts(trace)["Object#表示"]
    assert_equal 2, counts(trace)["Object#second"]
    assert_equal 1, counts(trace)["Shapes#heredoc"]
    assert_empty trace.notes.grep(/No probes/)
    assert_empty trace.calls.select { |call| call["open"] }
  end

  def test_names_follow_the_module_at_run_time_and_every_way_out_closes_the_call
    trace = trace(<<~RUBY)
      module Tools
        module_function def tool = 1
      end
      class Clock
        include Tools
        def read = tool
        def self.lend(other) = other.class_eval { def lent = 1 }
      end
      class Wall < Clock
        alias peek read
        prepend(Module.new { def own = super })
        def own = 1
      end
      def fail = raise("no")
      def jump = throw(:out)
      def tick = 1
      def after = 1

      Tools.tool
      Wall.new.peek
      Wall.new.own
      [Clock, Wall].each { |type| Clock.lend(type) && type.new.lent }
      late = Class.new { def name_me = 1 }
      late.new.name_me
      Late = late
      late.new.name_me
      (fail rescue after)
      catch(:out) { jump }
      after
      Warning[:experimental] = false
      Ractor.new { tick }.then { |ractor| ractor.respond_to?(:value) ? ractor.value : ractor.take }
      queue = Queue.new
      Thread.new { def nap(queue) = (queue << 1; sleep); nap(queue) }.tap { queue.pop }.kill.join
    RUBY
    trees = trace.trees.map { |tree| tree.gsub(/\(anonymous[^)]*\)/, "(anonymous)") }

    assert_equal ["Object#nap\n", "Object#tick\n", <<~TREE].sort, trees.sort
      Tools.tool
      Clock#read
        Tools#tool
      (anonymous)#own
        Wall#own
      Clock.lend
      Clock#lent
      Clock.lend
      Wall#lent
      (anonymous)#name_me
      Late#name_me
      Object#fail
      Object#after
      Object#jump
      Object#after
    TREE
    assert_equal [["program.rb", 6]], trace.named("Clock#read").map { |call| call.values_at("path", "line") }
    assert_empty trace.calls.select { |call| call["open"] }
  end

  def test_warm_methods_record_only_while_started_and_no_hook_is_installed
    result = succeed(ruby("-rrrtrace/probes", write("program.rb", <<~RUBY)))
      def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)
      define_method(:unprobed) { 65.chr }
      def hooks(name, **options) = Rrtrace.trace(output: "\#{name}.rrtrace", **options) { unprobed && TracePoint.stat.values.sum(&:first) }
      fib(12)
      Rrtrace.trace(output: "t.rrtrace") { fib(12) }
      fib(12)
      puts hooks("none", events: %i[gc]), hooks("probes", events: %i[gc calls c_calls])
      hooks("hooks", events: %i[calls c_calls], engine: :hooks)
    RUBY
    without_calls, with_probes = result.out.split.map(&:to_i)

    assert_equal without_calls, with_probes
    seen_by_hooks = %w[Integer#chr Object#unprobed]
    assert_equal [[], seen_by_hooks], %w[probes hooks].map { |name| read("#{name}.rrtrace").calls.map { |call| call["name"] } & seen_by_hooks }
    assert_equal 465, counts(read("t.rrtrace"))["Object#fib"]
  end

  # Enough rounds for a JIT to compile the methods, started and stopped.
  def test_an_interrupt_lands_where_it_would_without_probes
    write("jobs.rb", <<~RUBY)
      def step = @stepped = true
      def guarded(log)
        @began = true
        step
      rescue IOError
        log << [:rescued, @began]
      ensure
        log << :ensured
      end
      def no_check
        @began = true
      end
      def inner(log)
        @began = :outside
        begin
          step
        ensure
          log << @began
        end
      end
      def through_exit(log)
        no_check
      rescue IOError => error
        log << error.backtrace.first(2)
      end
    RUBY
    write("program.rb", <<~RUBY)
      require_relative "jobs"
      def interrupted(name, log = [])
        @began = false
        Thread.handle_interrupt(IOError => :never) do
          Thread.current.raise(IOError)
          Thread.handle_interrupt(IOError => :immediate) { __send__(name, log) }
        end
        log
      rescue IOError => error
        log << error.backtrace.first(2)
      end
      2.times do
        p(%i[guarded inner through_exit].map { |name| Array.new(50) { interrupted(name) }.uniq })
        Rrtrace.stop if defined?(Rrtrace)
      end
    RUBY
    trace = assert_same_behaviour("program.rb")

    assert_includes trace.result.out, "[[[:rescued, true], :ensured]]"
    assert_equal [50, 50], counts(trace).values_at("Object#guarded", "Object#no_check")
  end

  def test_the_programs_hooks_hear_nothing_of_probes_or_of_starting_and_stopping
    write("work.rb", "def work = 1\n")
    result = succeed(ruby("-rrrtrace/probes", write("program.rb", <<~RUBY)))
      require_relative "work"
      heard = []
      Module.prepend(Module.new { define_method(:const_added) { |name| heard << name } })
      trace_var(:$VERBOSE) { heard << :verbose }
      2.times do
        Rrtrace.trace(output: "t.rrtrace", events: %i[calls]) do
          work
          TracePoint.new(:call, :return, :c_call, :c_return) { |point| heard << point.method_id }.enable { work }
        end
      end
      p heard - [:enable]
    RUBY

    assert_equal "[:work, :work, :work, :work]\n", result.out
    assert_equal 2, counts(read("t.rrtrace"))["Object#work"]
  end

  def test_a_return_that_ruby_would_miscompile_costs_only_its_own_method
    trace = trace(<<~'RUBY')
      def yes = true
      def fragile
        "#{(return raise if yes)}"
      rescue
        :rescued
      end
      def sturdy(&block) = [yes].each(&block)
      p fragile, sturdy {}
    RUBY

    assert_equal ":rescued\n[true]\n", trace.result.out
    assert_equal [0, 1], counts(trace).values_at("Object#fragile", "Object#sturdy")
    assert_equal ["No probes in program.rb:2: the method there cannot take them."], trace.notes.grep(/No probes/)
  end

  def test_a_child_that_ends_at_once_is_in_the_trace
    trace = trace("p Process.wait(fork { exit! }), $$")

    assert_equal trace.result.out.split.map(&:to_i).sort, trace.rows.map { |row| row["pid"] }.uniq.sort
  end

  # Ruby 3.2 is the one whose Prism lies outside its usual gem folders.
  if ruby_version.segments.first(2) == [3, 2]
    def test_without_prism_the_error_says_how_to_get_it
      result = probed(write("program.rb", "puts 1"), env: {"GEM_PATH" => nil})

      assert_equal [1, ""], [result.code, result.out]
      assert_match(/\Arrtrace: the probes engine needs Prism on Ruby 3\.2.*gem install prism.*\n\z/, result.err)
    end
  end
end
