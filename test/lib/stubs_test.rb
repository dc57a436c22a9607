# frozen_string_literal: true

require "test_helper"

# Test suites stub the clock, files and randomness. rrtrace uses the real ones.
class StubsTest < TestCase
  STUBS = {
    timecop: <<~RUBY,
      require "timecop"
      Timecop.mock_process_clock = true
      Timecop.freeze(Time.utc(2001))
    RUBY
    travel_to: <<~RUBY,
      require "active_support"
      require "active_support/time"
      require "active_support/testing/time_helpers"
      Object.new.extend(ActiveSupport::Testing::TimeHelpers).travel_to(Time.utc(2001))
    RUBY
    fakefs_and_webmock: <<~RUBY,
      $VERBOSE = nil # these gems have warnings of their own
      require "webmock"
      WebMock.enable!
      require "fakefs/safe"
      FakeFS.activate!(io_mocks: true)
      at_exit { abort "a fake file was made" unless FakeFS::FileSystem.fs.entries.empty? }
    RUBY
    mocks: <<~RUBY
      {File => %i[open new exist? directory? writable? stat size? mtime rename delete], Dir => %i[pwd mkdir rmdir children],
       Time => %i[now new], Process => %i[clock_gettime pid], Random => %i[urandom rand bytes new]}.each do |owner, names|
        names.each do |name|
          real = owner.method(name)
          owner.define_singleton_method(name) do |*arguments, **options, &block|
            from = caller_locations(1, 1).first
            from.path.start_with?(#{LIB.dump}) ? abort("\#{from} used \#{owner}.\#{name}") : real.call(*arguments, **options, &block)
          end
        end
      end
    RUBY
  }.freeze

  PROGRAM = <<~RUBY
    def work = sleep(0.03)
    Rrtrace.trace(output: "streamed.rrtrace") { work }
    Rrtrace.trace(output: "flown.rrtrace", mode: :flight) { work }
    puts Rrtrace.ask { Integer("x") rescue nil }.raises.map(&:class_name)
    puts Rrtrace.capture(slower_than: 0.02, dir: "captured") { work.then { 42 } }
    Rrtrace.save("saved/t.rrtrace")
    Rrtrace.save("saved/t.json")
    Rrtrace::Rack.new(->(_env) { work.then { [200, {}, []] } }, slower_than: 0.02, dir: "requests").call({})
    Rrtrace.listen
    puts "listening"
    $stdout.flush
    trap("TERM") { exit }
    sleep
  RUBY

  STUBS.each do |name, stub|
    {before: %(#{stub}require "rrtrace"\n), after: %(require "rrtrace"\n#{stub})}.each do |order, start|
      define_method(:"test_#{name}_#{order}_rrtrace") do
        FileUtils.mkdir(path("tmp"))
        year = Time.now.utc.year
        program = launch(RUBY, "-I", LIB, write("program.rb", start + PROGRAM), env: BUNDLE.merge("TMPDIR" => path("tmp"), "TZ" => "UTC"))
        wait_until("the program", timeout: 90) { program.out.include?("listening") || (!program.waiter.alive? && flunk(program.err)) }
        succeed(rrtrace("attach", program.pid.to_s, "-o", "attached.rrtrace"))
        Process.kill(:TERM, program.pid)
        result = succeed(program.finish)
        assert_equal ["ArgumentError\n42\nlistening\n", ""], [result.out, result.err]

        dated = Dir.glob("{captured,requests}/*", base: dir)
        assert_equal [true, true], dated.map { |file| file[/-(\d{4})/, 1].to_i >= year }
        [*dated, "streamed.rrtrace", "flown.rrtrace", "saved/t.rrtrace", "attached.rrtrace"].each do |file|
          assert_operator read(file).matching("Object#work").last["duration_ns"], :>=, 20_000_000, file
        end
        assert_includes File.read(path("saved/t.json")), "Object#work"
        assert_empty Dir.children(path("tmp"))
      end
    end
  end
end
