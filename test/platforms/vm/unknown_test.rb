# frozen_string_literal: true

require_relative "../../support/probes_case"
require_relative "../../../ext/zstd_library"

# A VM that differs from what rrtrace believes is played by an rrtrace that believes something else. Its check is
# compiled again with a changed header, and linked with the rest of the usual build.
class UnknownVmTest < ProbesCase
  REBUILT = %w[builtins check frames].freeze
  KEPT = BuildSettings.sources("ext/rrtrace/**/*.c") + BuildSettings.core_sources - REBUILT.map { |name| "ext/rrtrace/vm/#{name}.c" }
  OBJECTS = KEPT.map { |source| "#{ROOT}/tmp/#{RUBY_PLATFORM}/rrtrace/#{RUBY_VERSION}/#{BuildSettings.object(source)}" }

  BUSY = "1_000_000.times {}"

  def believe(header, right, wrong)
    source = File.read("#{ROOT}/ext/rrtrace/vm/#{header}")
    assert_includes source, right
    write("vm/#{header}", source.sub(right, wrong))
    write("rebuilt.c", REBUILT.map { |name| %(#include "#{ROOT}/ext/rrtrace/vm/#{name}.c"\n) }.join)
    FileUtils.mkdir_p(path("lib/rrtrace/native"))
    FileUtils.cp_r(Dir["#{LIB}/*.rb"], path("lib"))
    FileUtils.cp_r(Dir["#{LIB}/rrtrace/*"] - ["#{LIB}/rrtrace/native"], path("lib/rrtrace"))
    File.symlink("#{ROOT}/libexec", path("libexec"))
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").flat_map { |folder| ["-isystem", folder] }
    succeed(execute("gcc", "-D_GNU_SOURCE", "-fPIC", "-shared", "-s", *headers, "-I.", "-I#{ROOT}/core", "-I#{ROOT}/ext/rrtrace", "rebuilt.c",
      *OBJECTS, *ZstdLibrary::System.new.libraries, *BuildSettings.libraries,
      "-o", write("lib/rrtrace/native/#{RUBY_VERSION[/\d+\.\d+/]}/rrtrace.so", "")))
  end

  def with_gem(source) = execute(RbConfig.ruby, "-Ilib", "-rrrtrace", "-e", source)

  def run_fib(options, after = "")
    write("fib.rb", "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)\n")
    result = succeed(with_gem(<<~RUBY))
      Rrtrace.trace(output: "t.rrtrace", #{options}) { require "./fib"; p fib(10); #{after} }
    RUBY
    read("t.rrtrace", result).tap { |trace| assert_equal ["55\n", 177], [result.out, trace.stats("Object#fib")["calls"]] }
  end

  def sampled(&record) = undisturbed(record) { |trace| trace.of("sample").any? }

  def assert_says(reason, trace)
    assert_equal "rrtrace: only the public API of this Ruby is used, since #{reason}: tracing costs more\n", trace.result.err
    assert_equal 1, trace.notes.grep(/Only the public API .* since #{reason}\./).size
  end

  {
    "an event's fiber" => ["its events differ", "layout.h", "const void *ec;", "const void *added, *ec;"],
    "an event's names" => ["its events differ", "layout.h", "ID id, called_id;", "ID called_id, id;"],
    "a stack's top" => ["its stacks differ", "stack.h", "size_t size;", "size_t size, added;"],
    "a frame's size" => ["its stacks differ", "layout.h", "64 : 56", "4096 : 4096"],
    "a frame's variables" => ["its frames differ", "stack.h", "VALUE self;\n    const VALUE *environment;", "const VALUE *environment;\n    VALUE self;"],
    "a frame's flags" => ["its frames differ", "layout.h", "FLAG = 0x40", "FLAG = 0x20"],
    "a frame's method" => ["its methods differ", "layout.h", "METHOD_ENTRY = 6", "METHOD_ENTRY = 5"],
    "a method's module" => ["its methods differ", "layout.h", "internal)[1]", "internal)[3]"],
    "a C method's function" => ["its methods differ", "c_methods.h", "function, invoker;", "invoker, function;"],
    "a block's method" => ["its blocks differ", "frames.h", "environment[-1]", "environment[0]"],
    "the body of code" => ["its compiled code differs", "stack.h", "VALUE flags, wrapper;", "VALUE flags;"],
    "the size of code" => ["its compiled code differs", "stack.h", "int type;\n        unsigned size;", "unsigned size, type;"]
  }.each do |part, (reason, *change)|
    define_method(:"test_the_check_finds_a_wrong_belief_about_#{part}") do
      believe(*change)
      assert_says reason, run_fib("")
    end
  end

  def test_a_newer_ruby_has_probes_samples_raises_and_the_production_mode
    believe("vm.h", ">= 40100", ">= 30000")
    trace = sampled { run_fib("engine: :probes, events: %i[calls samples raises locks loads counters]", "Integer('x') rescue #{BUSY}") }
    assert_says "it is newer than this rrtrace", trace
    assert_equal ["ArgumentError"], trace.of("raise").map { |row| row["name"] }
    assert_match(/cannot watch variables/, with_gem("Rrtrace.start(mode: :flight, watch: '@a')").err)
    assert_match(/allocations cannot be recorded/, with_gem("Rrtrace.start(mode: :flight, events: %i[allocations])").err)
    sampled do
      FileUtils.rm_rf(path("saves"))
      succeed(with_gem("Rrtrace.always_on(only: '*', slower_than: 0, dir: 'saves'); Rrtrace.capture { #{BUSY} }"))
      read(Dir.glob("saves/*.rrtrace", base: dir).fetch(0))
    end
  end

  def test_probes_become_calls_where_only_builtins_differ
    believe("builtins.h", "int argument_count, index;", "int index, argument_count;")
    trace = run_fib("engine: :probes")
    assert_equal ["", 1], [trace.result.err, trace.notes.grep(/probes are calls of C methods/).size]
  end
end
