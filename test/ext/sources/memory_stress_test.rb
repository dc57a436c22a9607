# frozen_string_literal: true

require_relative "../../test_helper"

# The sampler, the counters and the hook on allocations together, under all that has crashed other profilers.
class MemoryStressTest < TestCase
  SEED = Integer(ENV.fetch("SEED", 1))
  STEPS = Integer(ENV.fetch("STEPS", 40))

  PROGRAM = <<~'RUBY'
    require "objspace"
    Warning[:experimental] = false
    class Kept; end
    FINALIZER = proc { +"gone" }
    random = Random.new(Integer(ARGV[0]))
    $pool = Array.new(64)
    make = lambda do
      $pool[random.rand(64)] = [
        -> { ("x" * random.rand(2000)).tap(&:object_id) },
        -> { Array.new(random.rand(40)) { {a: [], b: 1.0 / 3r} }.sort_by(&:object_id) },
        -> { Module.new.const_set(:Inner, Class.new { def self.make = new }).make },
        -> { [Class, Thread::Queue, Enumerator, Regexp, File].map(&:allocate) },
        -> { eval("def made#{random.rand(9)} = proc { binding }; made#{random.rand(9)} rescue $!") },
        -> { Enumerator.new { |out| loop { out << [] } }.tap(&:next) },
        -> { Marshal.load(Marshal.dump([Struct, "s#{random.rand(999)}".to_sym, 10**40, 1..2])) },
        -> { [].tap { |list| ObjectSpace.define_finalizer(list, FINALIZER) } }
      ].sample(random:).call
    end
    steps = [
      -> { 300.times { make.call } },
      -> { GC.stress = 1; Class.new.new; "#{random.rand}"; GC.stress = false },
      -> { GC.start(full_mark: random.rand(2) == 0, immediate_sweep: false, immediate_mark: random.rand(2) == 0) },
      -> { GC.compact },
      -> { GC.auto_compact = !GC.auto_compact && RUBY_VERSION >= "3.2" }, # with it, one seed in six crashes an untraced 3.1
      -> { Array.new(2) { Thread.new { loop { Array.new(9) { [] } && Thread.pass } } }.each { Thread.pass }.each(&:kill).each(&:join) },
      -> { Process.wait(fork { 50.times { make.call } && GC.start && exit!(0) }) && $?.success? or abort "a child failed" },
      -> { Rrtrace.count("step", 1) || Rrtrace.capture(slower_than: 60) { make.call } }
    ]
    $kept = []
    Integer(ARGV[1]).times do
      $kept << Kept.new
      steps.sample(random:).call
    end
    GC.auto_compact = false
    GC.start
    Rrtrace.mark("ractors")
    Array.new(2) { Ractor.new { 20_000.times { [] } && GC.start } }.each do |ractor|
      100.times { Array.new(9) { [] } }
      ractor.respond_to?(:value) ? ractor.value : ractor.take
    end
    print "done"
  RUBY

  def test_the_program_runs_to_its_end_and_what_it_kept_is_known
    write("program.rb", PROGRAM)
    [1, 7].each do |interval|
      flags = ["--events", "allocations,samples,counters,gc,threads", "--sample-interval", "0.0002", "--allocation-interval", interval.to_s]
      result = succeed(rrtrace("-o", "t.rrtrace", *flags, "program.rb", (SEED + interval).to_s, STEPS.to_s))
      assert_equal "done", result.out
      report = JSON.parse(succeed(execute(CORE, "memory", "t.rrtrace", "--json")).out)
      assert_empty report["gaps"] + report["notes"].grep(/without rrtrace's hook/)
      assert_equal STEPS, report["retained"].select { |row| row["class"] == "Kept" }.sum { |row| row["objects"] } if interval == 1
    end
  end
end
