# frozen_string_literal: true

# The measured process of bench/memory.rb. It warms a program up, and runs each part in a fork of itself.
require_relative "../production/server"

class Subject
  QUICK = ENV["QUICK"] == "1"
  INTERVAL = 500

  def initialize(program)
    if program == "solidus"
      @server = Production::Server.new(program)
      @server.boot("untraced", nil)
    else
      @script = RubyVM::InstructionSequence.compile_file(program)
    end
    $LOAD_PATH << File.join(ENV.fetch("MEMORY_PROFILER"), "lib")
    %w[json memory_profiler rrtrace].each { |name| require name }
    work(QUICK ? 1 : 40)
  end

  def run(parts) = File.write("results.json", JSON.generate(parts.to_h { |part| [part, forked { send(part) }] }))

  private

  def work(passes)
    return @script.eval if @script
    statuses = @server.turn(passes)[:statuses]
    abort "the pages answered #{statuses}" unless statuses.keys == [200]
  end

  def forked
    ActiveRecord::Base.connection_pool.disconnect! if @server
    reader, writer = IO.pipe
    child = fork do
      work(1) if @server
      writer.binmode.write(Marshal.dump(yield))
      exit!(0)
    end
    writer.close
    Marshal.load(reader).tap { Process.wait(child) }
  end

  def recorded(interval, &)
    Rrtrace.trace(output: "t.rrtrace", events: [:allocations], allocation_interval: interval, &)
    report = JSON.parse(IO.popen([ENV.fetch("BENCH_CORE"), "memory", "t.rrtrace", "--unfold", "--json"], &:read))
    abort "records were lost" if report["gaps"].any?
    report["allocated"].each_with_object(Hash.new(0)) { |row, counts| counts["#{row["path"]}:#{row["line"]}"] += row["objects"] }
  end

  # Two runs never allocate quite alike, so both tools watch one. The profiler's own objects stay out of the trace.
  # All files are loaded by now: what the compiler makes, memory_profiler puts on line 0 and rrtrace on the `require`.
  def counts
    profiler = MemoryProfiler::Reporter.new(top: 1_000_000)
    ours = recorded(1) { watched(profiler) { work(1) } }
    theirs = @report.allocated_objects_by_location.to_h { |row| row.values_at(:data, :count) }
    lines = (ours.keys | theirs.keys).grep_v(%r{/memory_profiler|/subject\.rb|\A:})
    different = lines.map { |line| [line, theirs.fetch(line, 0), ours[line]] }.reject { |_, one, other| one == other }
    {objects: lines.sum { |line| ours[line] }, lines: lines.size, different:}
  end

  def watched(profiler)
    Rrtrace::Native.untraced { profiler.start }
    yield
    @report = Rrtrace::Native.untraced { profiler.stop }
  end

  def all
    passes = QUICK ? 1 : 20
    {"memory_profiler" => forked { spent { MemoryProfiler.report { work(passes) } } },
     "rrtrace" => forked { spent { record_and_report(passes) } }}
  end

  # The collector and the report are other processes, whose peaks are added.
  def record_and_report(passes)
    Rrtrace.trace(output: "all.rrtrace", events: [:allocations], allocation_interval: 1) do
      work(passes)
      collector = Dir["/proc/[0-9]*"].find { |process| collector?(process) } or abort "the collector was not found"
      @others = Measure.bytes("VmHWM", File.basename(collector))
    end
    IO.popen([ENV.fetch("BENCH_CORE"), "memory", "all.rrtrace", "--unfold", "--json"]) do |report|
      report.wait_readable # it has done its work, and has more to print than a pipe holds
      @others = [@others, Measure.bytes("VmHWM", report.pid)].max
      report.read
    end
  end

  def collector?(process)
    File.identical?("#{process}/exe", ENV.fetch("BENCH_CORE")) && File.binread("#{process}/environ").include?(ENV.fetch("BENCH_VALUES"))
  rescue SystemCallError
    false
  end

  def spent
    @others = 0
    before, began = Measure.bytes("VmRSS"), Measure.now
    yield
    {seconds: Measure.now - began, bytes: Measure.bytes("VmHWM") - before + @others}
  end

  # Each tool is switched on for a turn, in one process and in random order. Only the turns are timed.
  def cost
    %w[baselines stackprof vernier].each { |name| require name }
    Rrtrace.start(output: "cost.rrtrace", events: [])
    random = Random.new(1)
    Array.new(QUICK ? 2 : 41 * Integer(ENV.fetch("REPEAT", 1))) do
      seconds = tools.to_a.shuffle(random:).to_h { |name, (start, stop)| [name, turn(start, stop)] }
      seconds.slice(*tools.keys)
    end.drop(1).tap { Rrtrace.stop }
  end

  def turn(start, stop)
    start.call
    began = Measure.now
    work(QUICK ? 1 : 4)
    (Measure.now - began).tap { stop.call or abort "a tool recorded nothing" }
  end

  # Vernier always samples the time too, so that is made rare.
  def tools
    {"untraced" => [-> {}, -> { true }],
     "empty hook" => [-> { Baselines.start_allocation_hook }, -> { Baselines.stop_hooks }],
     "rrtrace" => [-> { Rrtrace::Native.start_allocations(INTERVAL) }, -> { Rrtrace::Native.stop_allocations }],
     "stackprof" => [-> { StackProf.start(mode: :object, raw: true, interval: INTERVAL) }, -> { StackProf.stop && StackProf.results[:samples].positive? }],
     "vernier" => [-> { Vernier.start_profile(interval: 50_000, allocation_interval: INTERVAL) },
       -> { Vernier.stop_profile.threads.any? { |_, thread| thread[:allocations][:samples].any? } }]}
  end

  def estimates
    few, many = QUICK ? [1, 2] : [10, 400]
    exact, estimated = {1 => few, INTERVAL => many}.map do |interval, passes|
      recorded(interval) { work(passes) }.transform_values { |count| count.fdiv(passes) }
    end
    exact.max_by(10) { |_, count| count }.map { |line, count| [line.sub(%r{.*/gems/}, ""), count, estimated.fetch(line, 0.0)] }
  end
end

Subject.new(ARGV.first).run(ARGV.drop(1))
