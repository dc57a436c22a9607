# frozen_string_literal: true

require_relative "../../support/probes_case"

# Whatever Ruby does while it compiles a file, it does once and in the same words under probes.
class ProbesCompilingTest < ProbesCase
  LOADER = "require_relative 'work'\np work\n"

  # The trace, after a cold boot and a warm one have each matched plain Ruby.
  def same_with(*switches, script: "main.rb")
    plain = execute(RUBY, *switches, script)
    results = Array.new(2) { probed("--", RUBY, *switches, script) }
    results.each { |result| assert_equal [plain.out, plain.err, 0], [result.out, result.err.gsub(/^rrtrace: .* is on, .*\n/, ""), result.code], switches }
    read("t.rrtrace", results.last)
  end

  def test_warnings_come_once_at_every_level
    write("work.rb", <<~RUBY)
      spare = 1
      def work
        unused = {a: 1, a: 2}
        1 == 2
        p(1) if (unused = 2)
        [/(?:a*)+/, /[aa]/, /a]/, "a".."z"].size
      end
      def late
        END { }
        return
        p -1
        end
      class Taker; def take = yield; end
      class Ignorer; def take = 1; end
    RUBY
    write("main.rb", <<~RUBY)
      def Warning.warn(text, category: nil) = puts("\#{category.inspect} \#{text}")
      def own = /b]/
      #{LOADER}Ignorer.new.take { }
    RUBY

    [%w[-W0], %w[-W1 -W:deprecated], %w[-w], %w[-w -W:no-deprecated]].each do |switches|
      trace = same_with(*switches)
      assert_equal [switches != %w[-W0], 1], [trace.result.out.include?("duplicated"), counts(trace)["Object#work"]]
    end
  end

  def test_options_and_switches_that_probed_code_honours
    write("work.rb", "def work = ['a'.frozen?, ->{ 'b'.frozen? }.call, 1 + 2, caller(0, 1)]\n")
    write("thawed.rb", "# frozen_string_literal: false\ndef thawed = 'a'.frozen?\n")
    write("shared.rb", "# shareable_constant_value: literal\nLIST = [{a: ['b']}]\ndef shared = Ractor.shareable?(LIST)\n")
    write("main.rb", <<~RUBY)
      compiled = []
      TracePoint.new(:script_compiled) { |point| compiled << [point.instruction_sequence.path, point.instruction_sequence.label, point.eval_script] }.enable
      #{LOADER}load "thawed.rb"
      p thawed, compiled.dup
      require_relative "shared"
      p shared
      [{frozen_string_literal: true}, {frozen_string_literal: false}, false].each do |options|
        RubyVM::InstructionSequence.compile_option = options
        $VERBOSE = nil
        load "work.rb"
        p work
      end
    RUBY

    [[], %w[--enable=frozen-string-literal], %w[--disable=frozen-string-literal], (%w[--parser=parse.y] if ruby_from?("3.4"))].compact.each do |switches|
      assert_equal [4, 1, 1], counts(same_with(*switches)).values_at("Object#work", "Object#thawed", "Object#shared"), switches
    end
  end

  {
    "The debugging of frozen" => [%w[--enable=frozen-string-literal --debug=frozen-string-literal], "", "('a' << 'b' rescue $!.message)"],
    "Ruby's -K" => [["-Ke", *("--parser=parse.y" if ruby_version >= Gem::Version.new("3.4"))], "", "__ENCODING__"],
    "RubyVM.keep_script_lines" => [[], "RubyVM.keep_script_lines = true", "RubyVM::InstructionSequence.of(method(:work)).script_lines"],
    "SCRIPT_LINES__" => [[], "SCRIPT_LINES__ = {}", "SCRIPT_LINES__[__FILE__]"],
    "InstructionSequence.translate" => [[], "def (RubyVM::InstructionSequence).translate(code) = code.tap { p code.label if code.path.end_with?('work.rb') }", "1"],
    "Tail-call" => [[], "RubyVM::InstructionSequence.compile_option = {tailcall_optimization: true}", "(def down(n) = n.zero? ? 0 : down(n - 1)) && down(100_000)"]
  }.each do |name, (switches, setting, answer)|
    define_method(:"test_#{name} wins and the trace says so") do
      write("work.rb", "def work = #{answer}\n")
      write("main.rb", "#{setting}\n#{LOADER}")

      assert_equal 1, same_with(*switches).notes.grep(/No probes in .*work\.rb: #{name}/).size
    end
  end

  def test_a_translator_that_is_preloaded_after_the_probes_keeps_its_place
    write("hook.rb", "def (RubyVM::InstructionSequence).translate(code) = code.tap { p code.label if code.path == $0 }\n")
    write("main.rb", "def work = 1\np work, RubyVM::InstructionSequence.singleton_methods(false).include?(:translate)\n")
    result = ruby("-w", "-rrrtrace/probes", "-r./hook", "-r./#{File.basename(write("list.rb", "at_exit { warn Rrtrace::Probes.unprobed[$0] }"))}", "main.rb")

    assert_equal execute(RUBY, "-r./hook", "main.rb").out, result.out
    assert_match(/^InstructionSequence.translate is on$/, result.err)
  end

  CHAINS = {
    prepend: "singleton_class.prepend(Module.new { def load_iseq(path) = mine(NAME, path) || (super if defined?(super)) })",
    define: "def self.load_iseq(path) = mine(NAME, path)",
    alias: "old = respond_to?(:load_iseq) && singleton_class.alias_method(:old_NUMBER, :load_iseq)\n" \
      "define_singleton_method(:load_iseq) { |path| mine(NAME, path) || (send(old, path) if old) }",
    keep: "old = respond_to?(:load_iseq) && method(:load_iseq)\n" \
      "define_singleton_method(:load_iseq) { |path| mine(NAME, path) || (old.call(path) if old) }"
  }.freeze

  # An alias of a prepended hook calls itself for ever in plain Ruby too, so none follows one here.
  def test_other_load_hooks_chain_as_they_would_wherever_the_probes_come
    %w[work h0 h1 h2].each { |name| write("#{name}.rb", "def #{name} = :disk\n") }
    random = Random.new(14)
    chains = CHAINS.keys.repeated_permutation(3).reject { |kinds| kinds.drop_while { |kind| kind != :prepend }.intersect?(%i[alias keep]) }
    [%i[define alias alias], %i[define keep prepend], *chains.sample(3, random: random)].each do |kinds|
      steps = kinds.each_with_index.map do |kind, number|
        "class RubyVM::InstructionSequence\n#{CHAINS[kind].gsub("NAME", "'h#{number}'").gsub("NUMBER", number.to_s)}\nend"
      end
      write("main.rb", <<~RUBY)
        def (RubyVM::InstructionSequence).mine(name, path)
          puts "\#{name} is asked" if path.end_with?("/work.rb")
          compile("def \#{name} = :hooked", path) if path.end_with?("/\#{name}.rb")
        end
        #{steps.insert(random.rand(2), "require 'rrtrace/probes' if ARGV.any?").join("\n")}
        %w[work h0 h1 h2].each { |name| require_relative name }
        p h0, h1, h2
        Rrtrace.trace(output: "t.rrtrace") { work } if ARGV.any?
      RUBY

      assert_equal succeed(ruby("main.rb")).out, succeed(ruby("main.rb", "probed")).out, kinds
      assert_equal 1, counts(read("t.rrtrace"))["Object#work"], kinds
    end
  end

  def test_an_alias_of_the_probes_own_hook_ends_the_chain
    write("work.rb", "def work = 1\n")
    trace = trace(<<~RUBY)
      class << RubyVM::InstructionSequence
        alias_method :earlier, :load_iseq
        def load_iseq(path) = earlier(path)
      end
      #{LOADER}
    RUBY

    assert_equal 1, counts(trace)["Object#work"]
  end

  def test_a_method_that_cannot_take_probes_costs_the_others_nothing
    write("main.rb", <<~'RUBY')
      require "rrtrace/probes/compiler"
      Rrtrace::Probes::Definitions.prepend(Module.new do
        def finish_of(node) = (node.name == :awkward) ? super - 1 : super
      end)
      compiler = Rrtrace::Probes::Compiler.new("def a = 1\ndef awkward = [2]\ndef b = 3\ndef c = 4\n", "a.rb", "a.rb", {})
      p RubyVM::InstructionSequence.load_from_binary(compiler.binary("<main>")).disasm.scan("_begins").size, compiler.skipped_lines
    RUBY

    assert_equal "3\n[2]\n", succeed(ruby("main.rb")).out
  end
end
