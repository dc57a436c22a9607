# frozen_string_literal: true

require_relative "../../support/probes_case"

# The program goes on while it waits for the process that adds probes.
class ProbesWorkerTest < ProbesCase
  # The first worker that starts is a shell that never answers, and ends with its socket.
  STUCK = <<~'RUBY'
    require "rrtrace/probes"
    Rrtrace.const_get(:Native).singleton_class.prepend(Module.new do
      def ask_worker(command, request)
        super(request.include?("stuck.rb") ? ["/bin/sh", "-c", "touch #{Dir.pwd}/asked; exec cat <&3"] : command, request)
      end
    end)
    def once_asked = Thread.new { sleep 0.01 until File.exist?("asked"); yield }
  RUBY

  def setup
    %w[stuck other last].each { |name| write("#{name}.rb", "def #{name} = :#{name}\n") }
  end

  {thread_raise: "Thread.main.raise(IOError)", signal: "Process.kill(:USR1, $$)"}.each do |name, interruption|
    define_method(:"test_other_threads_load_files_and_a_#{name}_ends_the_wait") do
      result = succeed(ruby(write("program.rb", <<~RUBY)))
        #{STUCK}
        trap(:USR1) { raise IOError }
        once_asked { require_relative "other"; #{interruption} }
        begin
          require_relative "stuck"
        rescue IOError
          require_relative "last"
        end
        Rrtrace.trace(output: "t.rrtrace") { p other, last, defined?(stuck) }
      RUBY

      assert_equal ":other\n:last\nnil\n", result.out
      assert_equal [1, 1], counts(read("t.rrtrace")).values_at("Object#other", "Object#last")
    end
  end

  def test_threads_that_load_at_once_and_are_interrupted_each_get_their_own_code
    24.times { |number| write("f#{number}.rb", "def f#{number} = #{number}\n") }
    trace = trace(<<~'RUBY')
      threads = Array.new(6) do |first|
        Thread.new do
          first.step(23, 6) do |number|
            victim = Thread.new { require_relative "f#{number}" }
            Thread.pass until victim.stop?
            victim.kill.join if number % 8 == 0
            require_relative "f#{number}"
          end
        end
      end
      threads.each(&:join)
      p Array.new(24) { |number| send("f#{number}") }
    RUBY

    assert_equal "#{[*0..23]}\n", trace.result.out
    assert_equal [1] * 24, counts(trace).values_at(*Array.new(24) { |number| "Object#f#{number}" })
  end

  def test_no_stub_of_files_or_the_clock_is_asked
    result = succeed(ruby(write("program.rb", <<~RUBY), env: {"RRTRACE_CACHE" => "cache"}))
      require "rrtrace"
      Gem.path
      asked = []
      {File => File.singleton_methods, Dir => Dir.singleton_methods, Time => %i[now new], Process => %i[clock_gettime]}.each do |owner, names|
        owner.singleton_class.prepend(Module.new do
          names.each do |name|
            define_method(name) do |*arguments, **options, &block|
              asked << [owner, name, caller(1, 1)] if caller.any? { |line| line.include?("rrtrace/probes") }
              super(*arguments, **options, &block)
            end
          end
        end)
      end
      require "rrtrace/probes"
      2.times { load "other.rb" }
      p asked
      Rrtrace.trace(output: "t.rrtrace") { other }
    RUBY

    assert_equal ["[]\n", 1], [result.out, cached.size]
    assert_equal 1, counts(read("t.rrtrace"))["Object#other"]
  end
end
