# frozen_string_literal: true

require_relative "../test_helper"

# Runs programs with a cache of the test's own, and where their Ruby can find Prism.
class ProbesCase < TestCase
  PRISM_HOMES = (RbConfig.ruby == RUBY) ? Gem.path : Dir[File.join(Dir.home, ".cache/rrtrace/prism", ruby_version.to_s)]

  def launch(*command, env: {}, **options)
    super(*command, env: {"RRTRACE_CACHE" => path("cache"), "GEM_PATH" => [*PRISM_HOMES, ""].join(":")}.merge(env), **options)
  end

  def probed(*arguments, **options) = rrtrace("--engine", "probes", "-o", "t.rrtrace", *arguments, **options)

  def trace(source, *flags, **options) = super(source, "--engine", "probes", *flags, **options)

  # Returns the trace of a script that must do with probes just what it does without.
  def assert_same_behaviour(*arguments, **options)
    plain = execute(RUBY, *arguments, **options)
    result = probed(*arguments, **options)
    assert_equal [plain.out.b, plain.err.b, plain.code].join("\n--\n"), [result.out.b, result.err.b, result.code].join("\n--\n")
    read("t.rrtrace", result)
  end

  def counts(trace) = trace.report["methods"].each_with_object(Hash.new(0)) { |method, sums| sums[method["name"]] += method["calls"] }

  def cached = Dir[path("cache/*")]
end
