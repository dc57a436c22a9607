# frozen_string_literal: true

require "test_helper"

# The commands on traces of real programs, through the `rrtrace` executable.
class RealTracesTest < TestCase
  def explain(file, method) = JSON.parse(succeed(rrtrace("explain", file, method, "--json")).out)

  def test_the_rare_callee_is_blamed_although_the_usual_one_has_more_time
    record = -> { read("t.rrtrace", succeed(rrtrace("-o", "t.rrtrace", File.join(ROOT, "examples/api_handler.rb"), "0.9"))) }
    undisturbed(record) do |trace|
      usual, rare = %w[Object#a Object#b].map { |name| trace.durations(name) }
      usual.max < rare.sum / 2 && usual.sum > rare.sum
    end
    found = explain("t.rrtrace", "api_handler")
    assert_equal ["Object#api_handler", 1000], found.values_at("method", "calls")
    assert_equal ["Object#b", "call", 1, 0], found["causes"].first.values_at("name", "kind", "slowest_calls", "median_calls")
    assert_operator found["causes"].first["extra_ns"], :>=, 900_000_000
  end

  def test_a_users_span_in_a_flight_recorder_save
    api(<<~RUBY)
      def query = sleep(0.4)
      Rrtrace.start(mode: :flight)
      5.times do |request|
        Rrtrace.reset
        Rrtrace.span("GET /orders") { query if request == 3 }
        Rrtrace.save("slow.rrtrace") if request == 3
      end
    RUBY
    assert_equal "Object#query", explain("slow.rrtrace", "GET /orders")["causes"].first["name"]
    assert_match(/its only call.*Object#query > Kernel#sleep/m, succeed(rrtrace("explain", "slow.rrtrace", "GET /orders")).out)
  end

  def test_gc_that_another_thread_ran
    trace(<<~RUBY)
      def tidy(go) = go.pop && GC.start
      def serve(janitor, go)
        go << true
        Thread.pass while janitor.alive?
      end
      go = Queue.new
      janitor = Thread.new { tidy(go) }
      janitor.name = "janitor"
      serve(janitor, go)
    RUBY
    cause = explain("t.rrtrace", "serve")["causes"].find { |row| row["name"] == "major" }
    assert_includes cause["held_by"], 'thread "janitor" in Object#tidy'
  end

  def test_a_check_on_call_counts_is_steady_and_survives_moved_code
    program = "def row = 1\ndef page(rows) = rows.times { row }\nClass.new { def go = 1 }.new.go\npage(Integer(ARGV[0]))\n"
    {"old" => ["a.rb", 50], "same" => ["lib/b.rb", 50], "worse" => ["a.rb", 60]}.each do |name, (file, rows)|
      write(file, "\n" * file.size + program)
      succeed(rrtrace("-o", name, file, rows.to_s))
    end
    succeed(rrtrace("diff", "old", "same", "--fail-over", "0"))
    worse = rrtrace("diff", "old", "worse", "--fail-over", "19")
    assert_equal 1, worse.code
    assert_includes worse.err, "Object#row went from 50 to 60 calls"
  end
end
