# frozen_string_literal: true

require "etc"

# The outside programs that setup/export-readers.sh installs. Each reads an export in the test's folder.
module Readers
  CACHE = File.join(Dir.home, ".cache/rrtrace")
  NODE = File.join(CACHE, "node/bin/node")
  FIREFOX = File.join(CACHE, "readers/node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js")

  Sample = Struct.new(:stack, :calls, :ns, :labels, :values, :lines)

  def export(trace, name, *flags)
    succeed(execute(TestCase::CORE, "export", trace, "-o", name, *flags))
    name
  end

  def perfetto_tables(name) = node("perfetto.cjs", name).tap { |loaded| assert_empty loaded["errors"] }

  def perfetto(name) = perfetto_tables(name)["slices"]

  def devtools(name) = node("chrome.mjs", name)["slices"]

  def speedscope(name) = node("speedscope.cjs", name)

  # Yields a way to ask the Firefox Profiler about the file. Its server gives itself half a second to start,
  # and goes on starting after `load` has given up.
  def firefox(name)
    run = ->(*words) { execute(NODE, FIREFOX, *words, "--session", "s", env: {"PROFILER_CLI_SESSION_DIR" => path("pq")}) }
    run.call("load", name)
    wait_until("the Firefox Profiler to load #{name}", timeout: 60) { run.call("profile", "meta").status.success? }
    yield ->(*words) { parse(run.call(*words, "--json")) }
  ensure
    run.call("stop")
  end

  # pprof reads the files, merges them and prints what it understood. Stacks are innermost first.
  def pprof(*names)
    text = succeed(execute("go", "tool", "pprof", "-raw", *names)).out.force_encoding("UTF-8")
    types, samples, locations = text.match(/^(calls\/count wall\/nanoseconds[^\n]*)\n(.*)^Locations\n(.*)^Mappings\n/m).captures
    types = types.scan(/(\w+)\//).flatten
    frames = locations.scan(/^ +(\d+): 0x0 M=1 (.*?) \S*:(\d+) s=\d+(?:\(\))?$/m).to_h { |id, name, line| [id, [name, Integer(line)]] }
    samples.split(/^(?=(?: +\d+){#{types.size}}: )/).map do |sample|
      numbers = sample.lines.first.scan(/\d+/)
      values = types.zip(numbers.shift(types.size).map { |number| Integer(number) }).to_h
      stack, lines = frames.values_at(*numbers).transpose
      Sample.new(stack, values["calls"], values["wall"], sample.scan(/(\w+):\[(.*?)\]/).to_h, values, lines)
    end
  end

  private

  def node(script, name) = parse(execute(NODE, File.join(__dir__, "readers", script), CACHE, name))

  def parse(result) = JSON.parse(succeed(result).out.force_encoding("UTF-8"))
end
