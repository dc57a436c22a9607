# frozen_string_literal: true

# The window at 1, 10 and 100 million spans: frames, the first picture and memory. Then a live window on `fib`.
# WORKLOADS=fib,yaml_roundtrip and SPANS=1,10 (millions) choose.
require_relative "support/bench"
require_relative "../ext/build_settings"
require_relative "../ext/programs/window_libraries"

SPANS = ENV.fetch("SPANS", Bench.size("1,10,100", "0.2")).split(",").map { |millions| Float(millions) * 1e6 }
WORKLOADS = ENV.fetch("WORKLOADS", Bench.size("fib,activerecord_n_plus_one", "fib")).split(",")
EVENTS = "calls,c_calls,gc,threads,syscalls,raises,samples,allocations,counters"
SWEEP = Bench.path("sweep")

# The sweep is linked from the objects that the window itself was.
def build_sweep
  sources = BuildSettings.core_sources + BuildSettings.sources("visualizer/{draw,timeline,ui,work}/**/*.c")
  objects = sources.map { |source| "#{Bench::ROOT}/tmp/#{RUBY_PLATFORM}/programs/#{BuildSettings.object(source)}" }
  system("cc", "-O2", "-I#{Bench::ROOT}/core", "-I#{Bench::ROOT}/visualizer", "#{__dir__}/window/sweep.c", *objects,
    *WindowLibraries.new("cc").libraries, "-lzstd", *BuildSettings.libraries, "-o", SWEEP, exception: true)
end

def record(workload, rounds)
  sample = Bench.under("rrtrace", Bench.workload(workload), env: {"ROUNDS" => rounds.to_s, "BENCH_EVENTS" => EVENTS}, gems: workload.start_with?("active")).call
  sample.merge(spans: Bench.report(Bench.path("t.rrtrace"))["methods"].sum { |row| row["calls"] })
end

# Gives the rounds for a number of spans. Loading the workload's libraries makes some too.
def calibrate(workload)
  one, three = [1, 3].map { |rounds| record(workload, rounds)[:spans] }
  ->(spans) { [1 + ((spans - one) * 2 / (three - one)).ceil, 1].max }
end

def measure(workload)
  rounds_for = calibrate(workload)
  results = SPANS.map do |spans|
    recording = record(workload, rounds_for.call(spans))
    runs = Bench.interleave({sweep: Bench.command(SWEEP, "t.rrtrace", memory: true)}, rounds: 3)[:sweep]
    name = "#{workload}, #{format("%.3g", recording[:spans] / 1e6)} million spans"
    Bench.target("#{name}: median frame, ms", runs.min(:build_median) * 1e3, at_most: 4.0)
    Bench.target("#{name}: worst frame, ms", runs.min(:build_worst) * 1e3, at_most: 16.0)
    Bench.target("#{name}: first picture, share of recording", runs.min(:first_picture) / recording[:process_seconds], at_most: 0.25)
    Bench.target("#{name}: memory, MB", runs.max(:peak_bytes) / 1e6, at_most: 512.0)
    times = %i[build_median build_worst paint_median sharp_worst first_picture].map { |figure| runs.min(figure) }
    [name, *times, recording[:process_seconds], runs.max(:peak_bytes)]
  end
  Bench.target("#{workload}: median frame, largest against smallest", results.last[1] / results.first[1], at_most: 2.0)
  results.map { |name, *times, bytes| [name, *times.map { |time| Bench.duration(time) }, Bench.megabytes(bytes)] }
end

def with_display
  IO.popen(%w[Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset], err: File::NULL) do |xvfb|
    yield({"DISPLAY" => ":#{xvfb.gets.chomp}"})
  ensure
    Process.kill(:TERM, xvfb.pid)
  end
end

def cpu_ticks(pid) = File.read("/proc/#{pid}/stat").split(") ").last.split.values_at(11, 12).sum(&:to_i)

# The window first sharpens its picture, which takes longer the longer the trace is.
def idle_ticks(pid)
  seconds = (1..10).lazy.map do
    before = cpu_ticks(pid)
    sleep 1
    cpu_ticks(pid) - before
  end
  seconds.drop_while(&:positive?).drop(1).first || seconds.first
end

def measure_live(display)
  env = {"ROUNDS" => Bench.size(600, 5).to_s}
  fib = ->(*flags) { Bench.command(RbConfig.ruby, Bench::EXE, "-o", "t.rrtrace", *flags, Bench.workload("fib"), env: env.merge(display)).call }
  to_file = fib.call[:seconds]
  live = fib.call("--live")[:seconds]
  report = Bench.report(Bench.path("t.rrtrace"))
  pid = Bench.command("timeout", "120", "xdotool", "search", "--sync", "--name", "^rrtrace.*fib.rb$", "getwindowpid", env: display).call[:out].to_i
  idle = idle_ticks(pid)
  peak = Measure.bytes("VmHWM", pid)
  Bench.target("live on fib: records dropped", report["dropped"], at_most: 0)
  Bench.target("idle window: CPU ticks in a second", idle, at_most: 0)
  Bench.table("A live window on fib", ["events", "to a file", "with a window", "ratio", "window's memory"],
    [[report["events"], Bench.duration(to_file), Bench.duration(live), live / to_file, Bench.megabytes(peak)]])
end

build_sweep
Bench.table("A zoom and pan sweep at 1920 x 1080",
  ["trace", "frame, median", "frame, worst", "CPU painting, median", "until sharp, worst", "first picture", "recording", "memory"],
  WORKLOADS.flat_map { |workload| measure(workload) })
with_display { |display| measure_live(display) }
