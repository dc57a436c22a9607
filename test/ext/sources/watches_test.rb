# frozen_string_literal: true

require "test_helper"

# `--watch`. In these programs, a comment lists the values that its line must be seen to assign.
class WatchesTest < TestCase
  def assert_marked_writes(source, *watches)
    found = trace(source, *watches.flat_map { |watch| ["--watch", watch] })
    expected = source.lines.each.with_index(1).flat_map { |line, number| line[/# => (.*)/, 1]&.split(" | ")&.map { |value| "#{number}: #{value}\n" } || [] }
    by_line = found.of("assign").sort_by.with_index { |row, at| [row["line"], at] }
    assert_equal expected.join, by_line.map { |row| "#{row["line"]}: #{row["value"]}\n" }.join
    assert_empty found.result.err
    assert_empty found.notes.grep(/missing/)
    found
  end

  def test_the_six_writes_of_the_scenario
    found = trace(File.read(File.join(ROOT, "test/scenarios/accessors_and_ivars.rb")), "--watch", "Tank@level")
    assert_equal "6\ntop_up,top_up\n", found.result.out
    assert_equal [[9, "1"], [15, "2"], [16, "3"], [10, "nil"], [11, "5"], [21, "6"]], found.of("assign").map { |row| row.values_at("line", "value") }
    first, second = found.of("assign")
    assert_equal ["@level", "Tank", "Tank#initialize", "program.rb", ["program.rb:14"]], first.values_at("name", "class", "method", "path", "callers")
    assert_equal "Tank#level=", second["via"]
  end

  def test_reports_what_ran_and_nothing_else
    assert_marked_writes(<<~RUBY, "@a", "@@n")
      class Box
        @@n = 0 # => 0
        def self.count = @@n += 1 # => 1 | 2
        def same = @a = 1 # => 1 | 1 | 1
        def memo = @a ||= nil # => nil | nil
        def never(flag) = (@a = 9 if flag)
        def cleared = (@a = 8 if clear)
        def clear = @a = false # => false | false
        def boom = @a = raise("no")
        def thrown = @a = throw(:out)
        def nested = @a = [clear] # => [false]
        def early = late(@a = 3) # => 3
        def late(_) = @a = 4 # => 4
        def twice = (@a = 5; @a = 6) # => 5 | 6
        def both(flag) = flag ? @a = 7 : @a = 7 # => 7 | 7
        def swallowed
          begin
            @a = raise("no")
          rescue
          end
          @b, @a = 1, {k: "v"} # => {:k => "v"}
        end
        def handled
          raise "x"
        rescue => @a # => #<RuntimeError>
        end
        def ensured
          raise "x"
        rescue
          @a = :rescued # => :rescued
        ensure
          @a = :ensured # => :ensured
        end
        def looped
          @a = 0 # => 0
          while @a < 2
            @a += 1 # => 1 | 2
          end
          2.times { @a *= 1.5 } # => 3.0 | 4.5
          for @a in %w[x] do end # => "x"
        end
      end
      box = Box.new
      2.times { box.memo; Box.count }
      3.times { box.same }
      box.memo
      box.never(false)
      box.cleared
      box.boom rescue nil
      catch(:out) { box.thrown }
      box.nested; box.early; box.twice; box.both(true); box.both(false)
      box.swallowed; box.handled; box.ensured; box.looped
      box.instance_variable_set("@a", "x") # => "x"
      Box.class_variable_set(:@@n, 2) # => 2
      class Base; def self.reset = @@n = 3; end # => 3
      Class.new(Base).reset
      class << Base; attr_accessor :a; end
      Base.a = 4 # => 4
      box.freeze
      box.same rescue nil
      box.instance_variable_set(:@a, 0) rescue nil
      @a = 2**70 # => 1180591620717411303424
    RUBY
  end

  def test_code_built_at_run_time_names_its_own_lines
    found = trace(<<~'RUBY', "--watch", "@title")
      require "erb"
      class Page
        def render(text) = ERB.new(text).tap { |erb| erb.filename = "page.erb" }.result(binding)
        def name(title) = @title = title
      end
      page = Page.new
      2.times { page.render("<p>\n<% @title = 'a' %>\n<% if false then @title = 'no' end %>\n<%= name('b') %>") }
      page.instance_eval("@title = 'c'.upcase", "tail.rb", 7)
      Page.class_eval("def made = @title = 'd'", "made.rb", 3)
      GC.start
      page.made
    RUBY
    rounds = [["page.erb", 2, '"a"'], ["program.rb", 4, '"b"']] * 2
    assert_equal [*rounds, ["tail.rb", 7, '"C"'], ["made.rb", 3, '"d"']], found.of("assign").map { |row| row.values_at("path", "line", "value") }
    assert_equal "page.erb:4", found.of("assign")[1]["callers"].first
    assert_equal ["program.rb:8"], found.of("assign")[4]["callers"]
  end

  def test_code_from_before_the_start_and_subclasses
    write("old.rb", <<~'RUBY')
      class Foo
        attr_writer :bar
        alias_method :put, :bar=
        LATER = proc { @bar = :proc }
        private def set = @bar = :method
      end
      class Sub < Foo; end
      class Other; def set = @bar = :other; end
      class Hooked < Foo
        attr_writer :bar
        def self.method_added(name) = abort("heard of #{name}")
      end
    RUBY
    api(<<~RUBY)
      require "./old"
      Rrtrace.start(output: "t.rrtrace", watch: "Foo@bar")
      class Sub; def later = @bar = :later; end
      sub = Sub.new
      GC.stress = true
      sub.send(:set)
      GC.stress = false
      GC.compact
      sub.bar = 1; sub.put(2); sub.instance_exec(&Foo::LATER); sub.later
      Other.new.set
      Hooked.new.bar = 3
      Rrtrace.stop
    RUBY
    assert_equal [%w[Sub :method], %w[Sub 1], %w[Sub 2], %w[Sub :proc], %w[Sub :later], %w[Hooked 3]],
      read("t.rrtrace").of("assign").map { |row| row.values_at("class", "value") }
  end

  def test_a_write_belongs_to_the_fiber_that_made_it
    found = assert_marked_writes(<<~RUBY, "@a")
      class Box
        def first = Fiber.yield(@a = 1) # => 1
        def second = @a = 2 # => 2
        def waiting = (@a = 3 if Fiber.yield)
        def slow = @a = Fiber.yield # => nil
        def lost(value) = Fiber.yield(@a = value) # => (overwritten at once)
      end
      box = Box.new
      fibers = %i[waiting first].map { |name| Fiber.new { box.send(name) }.tap(&:resume) }
      box.second
      fibers.each(&:resume)
      [Fiber.new { box.slow }, Fiber.new { box.lost(4) }].each(&:resume).each(&:resume)
    RUBY
    assert_equal 4, found.of("assign").map { |row| row["fiber"] }.uniq.size
  end

  # The program logs each write itself, as `note` is the last step before it.
  def test_random_programs_agree_with_their_own_log
    random = Random.new(7)
    statement = lambda do |depth|
      inner = -> { (depth > 2) ? "@a = note(__LINE__)" : Array.new(random.rand(1..2)) { statement.call(depth + 1) }.join("\n") }
      [-> { "@a = note(__LINE__)" }, -> { "@a = note(__LINE__) if coin" }, -> { "@a ||= note(__LINE__)" }, -> { "coin && (@a = note(__LINE__))" },
        -> { "_, @a = 1, note(__LINE__)" }, -> { "self.a = note(__LINE__)" }, -> { "@a = (risk; note(__LINE__))" }, -> { "return if coin && coin" },
        -> { "if coin\n#{inner.call}\nelse\n#{inner.call}\nend" }, -> { "2.times do\n#{inner.call}\nend" }, -> { "while coin\n#{inner.call}\nend" },
        -> { "begin\n#{inner.call}\nrisk\nrescue\n#{inner.call}\nend" }, -> { "begin\n#{inner.call}\nensure\n#{inner.call}\nend" }].sample(random: random).call
    end
    methods = Array.new(12) { |at| "def m#{at}\n#{Array.new(3) { statement.call(0) }.join("\n")}\nend" }
    found = trace(<<~RUBY, "--watch", "@a", "--events", "gc")
      class Box
        attr_writer :a
        DICE = Random.new(1)
        def coin = DICE.rand < 0.5
        def risk = (raise "x" if coin && coin)
        def note(line) = ($count += 1).tap { |count| puts "\#{line} \#{count}" }
        #{methods.join("\n")}
      end
      $count = 0
      10.times { 12.times { |at| Box.new.send("m\#{at}") rescue nil } }
    RUBY
    assert_operator found.result.out.lines.size, :>, 200
    assert_equal found.result.out, found.of("assign").map { |row| "#{row["line"]} #{row["value"]}\n" }.join
  end
end
