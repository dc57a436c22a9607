# frozen_string_literal: true

require_relative "../../support/probes_case"

# Wherever malloc fails inside rrtrace, the program goes on. See failing_malloc.c.
class NoMemoryTest < TestCase
  STOPPED = "rrtrace: out of memory: tracing has stopped, and the program goes on\n"
  # STRIDE=1 tries every call.
  STRIDE = Integer(ENV.fetch("STRIDE", 89))

  WORK = <<~RUBY
    class Shop
      def sell(count) = @sold = count
      def deep(depth) = depth.zero? ? raise(IOError, "deep") : deep(depth - 1)
    end
    def work
      shop = Shop.new
      Rrtrace.span("span", text: "x" * 3000) { 3.times { |n| shop.sell(n) } }
      Thread.new { Thread.current.name = "helper"; shop.deep(140) rescue nil }.join
      Shop.class_eval("def late = Fiber.new { GC.start }.resume")
      shop.late
      require "etc"
      File.write("written", "")
      :worked
    end
  RUBY

  def launch(*command, env: {}, **options) = super(*command, env: {"GEM_PATH" => [*ProbesCase::PRISM_HOMES, ""].join(":")}.merge(env), **options)

  def setup
    succeed(execute("gcc", "-shared", "-fPIC", "-O1", "-D_GNU_SOURCE", "#{__dir__}/failing_malloc.c", "-o", "failing.so"))
    write("work.rb", WORK)
  end

  def failing(source, *flags) = succeed(ruby("-rrrtrace", *flags, write("program.rb", source), env: {"LD_PRELOAD" => path("failing.so"), "RRTRACE_CACHE" => path("cache")}))

  # Runs `body` in a child and a folder for each call that could fail: once with that one alone failing, and once with
  # all from there on. Afterwards each child must be able to trace again. Yields what each said, and its folder.
  def each_failure(body, *flags, stride: STRIDE)
    folders = failing(<<~RUBY, *flags).out.split
      require "./work"
      1.step(by: #{stride}) do |call|
        reached = [call, nil].map do |last|
          Dir.mkdir(folder = "\#{call}-\#{last}")
          Process.wait(fork do
            Dir.chdir(folder)
            $stderr.reopen("said")
            ENV.update("FAIL_TO" => last&.to_s, "FAIL_FROM" => call.to_s)
            result = (#{body})
            ENV.delete("FAIL_FROM")
            Rrtrace.stop
            exit!(result == :worked && Rrtrace.ask { raise "again" rescue nil }.raises.map(&:message) == ["again"])
          end)
          abort "\#{folder}: \#{$?} \#{File.read("\#{folder}/said")}" unless $?.success?
          File.exist?("\#{folder}/failed") && !puts(folder)
        end
        break if reached.none?
      end
    RUBY
    assert_operator folders.size, :>=, 4
    folders.each { |folder| yield File.read(path("#{folder}/said")), folder }
  end

  def assert_stops_and_says(options, *flags)
    stops = 0
    each_failure("Rrtrace.trace(output: 't.rrtrace', #{options}) { work }", *flags) do |said, folder|
      trace = read("#{folder}/t.rrtrace")
      stopped = trace.notes.grep(/ran out of memory/).any?
      assert_equal stopped ? STOPPED : "", said, folder
      assert stopped || trace.named("span").any?, folder
      stops += 1 if stopped
    end
    assert_operator stops, :>=, 2
  end

  def test_with_hooks
    assert_stops_and_says "events: %i[calls c_calls blocks gc threads syscalls raises defines], except: ['**/nothing/*']"
  end

  def test_with_samples_locks_loads_and_allocations
    assert_stops_and_says "events: %i[samples locks loads allocations counters], allocation_interval: 1"
  end

  def test_with_probes = assert_stops_and_says("engine: :probes", "-rrrtrace/probes")

  def test_with_targets_and_watches = assert_stops_and_says("target: ['Shop#sell'], watch: ['@sold']")

  def test_ask_has_all_the_answers_or_says_why_not
    each_failure("Rrtrace.ask { work }.then { |found| warn 'all' if found.raises.any?; found.value }", stride: (STRIDE / 3.0).ceil) do |said, folder|
      assert_match(/\A(all|rrtrace: out of memory: )/, said, folder)
    end
  end

  def test_a_capture_is_saved_or_says_why_not
    each_failure("Rrtrace.capture(slower_than: 0, dir: 'saves') { work }") do |said, folder|
      saves = Dir[path("#{folder}/saves/{.[^.],}*")]
      assert_equal said.match?(/cannot save .* memory$/) ? 0 : 1, saves.size, "#{folder}: #{said}"
      saves.each { |save| assert_equal said == STOPPED, read(save.delete_prefix("#{dir}/")).notes.any?(/ran out of memory/), folder }
    end
  end

  def test_names_that_outgrow_the_reserve
    result = failing(<<~'RUBY')
      names = Array.new(1000) { |n| "m#{n}#{"x" * 4000}".to_sym }
      names.each { |name| Object.define_method(name) {} }
      Rrtrace.trace(output: "t.rrtrace") do
        names.first(510).each { |name| send(name) }
        ENV["FAIL_FROM"] = "1"
        names.each { |name| send(name) }
        Process.wait(fork { names.each { |name| send(name) } })
      end
      ENV.delete("FAIL_FROM")
      Rrtrace.trace(output: "again.rrtrace") { names.each { |name| send(name) } }
    RUBY
    assert_equal [STOPPED, 1], [result.err, read("t.rrtrace").rows.filter_map { |row| row["pid"] }.uniq.size]
    assert_equal 1000, read("again.rrtrace").of("call").map { |row| row["name"] }.grep(/\AObject#m/).uniq.size
  end

  def test_no_trace_starts_while_memory_stays_short
    result = failing(<<~RUBY)
      ENV["FAIL_FROM"] = "1"
      p Array.new(3) { |n| Rrtrace.trace(output: "\#{n}.rrtrace") { n } }, Rrtrace.ask { :asked }.value
    RUBY
    assert_equal ["[0, 1, 2]\n:asked\n", STOPPED + "rrtrace: out of memory: tracing has not started\n" * 3], [result.out, result.err]
  end
end
