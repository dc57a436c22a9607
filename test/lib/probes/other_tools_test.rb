# frozen_string_literal: true

require_relative "../../support/probes_case"

class ProbesWithOtherToolsTest < ProbesCase
  # With an empty cache, the larger programs have over a thousand files to rewrite.
  def execute(...) = launch(...).finish(600)

  # Returns the trace of a Ruby command in the bundle, which must print the same with probes.
  def assert_same_in_bundle(*arguments, flags: [], code: 0)
    plain = execute(RUBY, *arguments, env: BUNDLE)
    result = probed(*flags, "--", RUBY, *arguments, env: BUNDLE)
    assert_equal [code, plain.out, plain.err], [result.code, result.out, result.err]
    read("t.rrtrace", result).tap { |trace| assert_equal [], trace.report.fetch("notes").grep(/No probes/) }
  end

  def test_rails_answers_the_same
    trace = assert_same_in_bundle(File.join(ROOT, "bench/rails/requests.rb"))

    assert_equal %w[200 200 404 404], trace.result.out.scan(%r{^/\S+ (\d+)}).flatten
    assert_equal [1, 20], counts(trace).values_at("PostsController#index", "Post#byline")
  end

  def test_rubocop_finds_the_same
    write("untidy.rb", "def  Untidy( a,b )\n  if a then return \"x\" end\n   c = 1\nend")
    trace = assert_same_in_bundle(Gem.bin_path("rubocop", "rubocop"), "--cache", "false", "--force-default-config", "untidy.rb", code: 1)

    assert_includes trace.result.out, "Lint/UselessAssignment"
    assert_equal 1, counts(trace)["RuboCop::CLI#run"]
  end

  def test_zeitwerk_reloads
    write("program.rb", <<~'RUBY')
      require "zeitwerk"
      Dir.mkdir("app") unless Dir.exist?("app")
      define = ->(n) { File.write("app/cart.rb", "#{"\n" * n}class Cart; def total = #{n}; end") }
      define.call(0)
      loader = Zeitwerk::Loader.new.tap { |it| it.push_dir("app") && it.enable_reloading }.tap(&:setup)
      3.times do |n|
        define.call(n)
        loader.reload
        p Cart.new.total
      end
    RUBY
    trace = assert_same_in_bundle("program.rb", flags: %w[--only app/*])

    assert_equal [["Cart#total", 1], ["Cart#total", 2], ["Cart#total", 3]], trace.calls.map { |call| call.values_at("name", "line") }
  end

  def test_bootsnap_before_or_after_keeps_its_own_meaning
    %w[app/plain app/frozen lib/left].each { |name| write("#{name}.rb", "def #{File.basename(name)} = 'a'.frozen?\np caller(0, 1)\n") }
    write("boot.rb", "require 'bootsnap'\nBootsnap.setup(cache_dir: 'snap', load_path_cache: true)\n")
    write("program.rb", <<~RUBY)
      require_relative "boot"
      require_relative "app/plain"
      require_relative "lib/left"
      Bootsnap.enable_frozen_string_literal
      require_relative "app/frozen"
      p plain, frozen, left
    RUBY
    trace = assert_same_in_bundle("program.rb", flags: %w[--only app/*])
    assert_equal %w[Object#plain Object#frozen], trace.calls.map { |call| call["name"] }
    assert_match(/<main>.*false\ntrue\nfalse\n\z/m, trace.result.out)

    later = ruby("-r./boot", "-rrrtrace", "-e", "Rrtrace.trace(output: 't.rrtrace', engine: :probes) { load 'program.rb' }", env: BUNDLE)
    assert_equal trace.result.out, succeed(later).out
    assert_equal [1, 1, 1], counts(read("t.rrtrace")).values_at("Object#plain", "Object#frozen", "Object#left")
  end

  # With Bootsnap loaded first, require-hooks builds on it. Otherwise it has a load_iseq of its own.
  {alone: [], after_bootsnap: %w[-r./snap], before_bootsnap: %w[-r./hooks -r./snap]}.each do |name, earlier|
    define_method(:"test_require_hooks_#{name}") do
      write("snap.rb", "require 'bootsnap'\nBootsnap.setup(cache_dir: File.expand_path('snap'), load_path_cache: false)\n")
      write("hooks.rb", <<~RUBY)
        require "require-hooks/setup"
        RequireHooks.source_transform(patterns: ["*/changed.rb"]) { |path, _| File.read(path).sub("disk", "changed") }
        RequireHooks.around_load(patterns: ["*/wrapped.rb"]) { |_, &block| block.call.tap { puts "wrapped" } }
      RUBY
      %w[changed wrapped plain].each { |file| write("app/#{file}.rb", "def #{file} = :disk\n") }
      write("program.rb", <<~'RUBY')
        %w[changed wrapped plain].each { |file| require_relative "app/#{file}" }
        p changed, wrapped, plain, RequireHooks.const_defined?(:Bootsnap, false)
      RUBY
      write("start.rb", "require 'rrtrace'\nRrtrace.start(output: 't.rrtrace', engine: :probes, only: 'app/*')\n")
      plain = succeed(ruby(*earlier, "-r./hooks", "program.rb", env: BUNDLE))
      assert_equal "wrapped\n:changed\n:disk\n:disk\n#{name == :after_bootsnap}\n", plain.out unless name == :before_bootsnap

      [["-r./start", *earlier, "-r./hooks"], [*earlier, "-r./start", "-r./hooks"], [*earlier, "-r./hooks", "-r./start"]].uniq.each do |order|
        result = succeed(ruby(*order, "program.rb", env: BUNDLE))
        trace = read("t.rrtrace")
        assert_equal [plain.out, plain.err], [result.out, result.err], order
        assert_equal 1, counts(trace)["Object#plain"], order
        assert_equal 1, counts(trace)["Object#changed"] + trace.notes.grep(/No probes in .*changed\.rb/).size, order
      end
    end
  end

  def test_another_compiler_hook_wins
    write("a.rb", "def a = :disk\n")
    write("b.rb", "def b = :disk\n")
    trace = trace(<<~RUBY)
      RubyVM::InstructionSequence.singleton_class.prepend(Module.new do
        def load_iseq(path) = path.end_with?("a.rb") ? compile("def a = :changed", path) : (super if defined?(super))
      end)
      require_relative "a"
      require_relative "b"
      p a, b
    RUBY

    assert_equal ":changed\n:disk\n", trace.result.out
    assert_equal [0, 1], counts(trace).values_at("Object#a", "Object#b")
    assert_equal 1, trace.notes.grep(/a\.rb: another library/).size
  end

  def test_coverage_wins_and_rrtrace_says_so
    write("measured.rb", "def measured(a)\n  a ? 1 : 2\nend\n")
    write("program.rb", <<~RUBY)
      require "coverage"
      Coverage.setup(:all)
      require_relative "measured"
      Coverage.resume
      measured(true)
      p Coverage.result
    RUBY
    result = succeed(probed("program.rb"))

    assert_equal succeed(execute(RUBY, "program.rb")).out, result.out
    assert_equal "rrtrace: Coverage is on, so files load without probes and their calls are not traced.\n", result.err
    assert_equal 1, read("t.rrtrace").notes.grep(/measured\.rb: Coverage/).size
  end
end
