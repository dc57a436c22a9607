# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

class ExplainSamplesTest < SketchCase
  GEM = "/usr/lib/ruby/gems/3.4.0/gems/rack-3.1.0/lib/rack.rb"
  ESCAPE = "Rack.escape #{GEM}:30"

  def explain(name) = text("explain", "t.rrtrace", name)

  def test_samples_say_which_line_took_the_extra_time
    script do
      [2, 2, 40].each do |escapes|
        call("App#show") do
          10.times { sample(1, "App#show /app/app.rb:7") }
          escapes.times { sample(1, "App#show /app/app.rb:8", ESCAPE, "String#gsub") }
        end
      end
    end
    assert_match(/\+38.0 ms  running in App#show\n +\+~38.0 ms  at app.rb:8, in Rack.escape > String#gsub\nNote: times with ~ are estimated/, explain("show"))
    own = json("explain", "t.rrtrace", "show")["causes"].first
    assert_equal [[8, 38, 40, 2], [7, 0, 10, 10]], own["sampled"].map { |line| [line["line"], *ms(line, "extra", "slowest", "median")] }
  end

  def test_a_wait_gets_its_line_and_a_sample_counts_only_from_the_start_of_the_call
    script do
      work(5)
      call("App#show") do
        work(3)
        sample(0, "App#show /app/app.rb:7", weight_ns: 8 * MS)
        suspended { syscall("ppoll", 20) }
        sample(0, "App#show /app/app.rb:9", "Kernel#sleep", suspended: true, weight_ns: 20 * MS)
      end
    end
    assert_match(/ppoll in App#show\n +~20.0 ms  at app.rb:9, in Kernel#sleep\n.*running in App#show\n +~3.00 ms  at app.rb:7/, explain("show"))
  end

  def test_the_gc_inside_a_sample_is_not_said_twice
    script { call("App#show", 10) { gc("minor", 40).then { sample(0, "App#show /app/app.rb:7", weight_ns: 50 * MS) } } }
    assert_match(/40.0 ms  minor GC\n +10.0 ms  running in App#show\n +~10.0 ms  at app.rb:7/, explain("show"))
  end

  def test_a_query_names_the_line_that_began_it
    script do
      span("GET /orders") do
        9.times { span("sql", 5, stack: stack("row /app/_row.erb:4", ESCAPE)) }
        span("sql", 5, stack: stack("App#show /app/app.rb:7", ESCAPE))
      end
    end
    assert_match(/running in sql \(10 calls\)\n +9 of 10 sql began at _row.erb:4\n\z/, explain("GET /orders"))
    assert_equal [["/app/_row.erb", 4, 9, 45 * MS], ["/app/app.rb", 7, 1, 5 * MS]],
      json("explain", "t.rrtrace", "GET")["causes"].first["begun_at"].map { |line| line.values_at("path", "line", "slowest_calls", "slowest_ns") }
  end

  def test_a_method_that_only_samples_show
    script do
      3.times { sample(1, "App#show /app/app.rb:8", ESCAPE, "block in #{ESCAPE}", "String#gsub") }
      sample(1, "App#show /app/app.rb:9", "Rack.escape #{GEM}:31")
      sample(1, "App#show /app/app.rb:9")
    end
    assert_match(%r{\ARack.escape: ~4.00 ms in all, estimated from 4 samples.*~3.00 ms  at rack/lib/rack.rb:30.*led to it:\n +~3.00 ms  at app.rb:8}m, explain("escape"))
    found = json("explain", "t.rrtrace", "escape")
    assert_equal [0, nil, 4, 1, 4], [*found.values_at("calls", "slowest_ns"), found["sampled"]["samples"], *ms(found["sampled"], "self", "total")]
    assert_refused 1, "did you mean Rack.escape", "explain", "t.rrtrace", "Rack.escap"
  end

  def test_a_unit_comes_before_a_method_of_its_name
    script do
      span("GET /orders", 9) { call("Request#GET", 1) }
      span("Import.run", 3) { call("Import.run", 1) }
    end
    assert_equal [["GET /orders", 10], ["GET /orders", 10], ["Request#GET", 1], ["Import.run", 4]],
      %w[GET /orders Request#GET Import.run].map { |name| json("explain", "t.rrtrace", name).then { |found| [found["method"], *ms(found, "slowest")] } }
    assert_equal 1, json("explain", "t.rrtrace", "Import.run")["calls"]
    script { {"/a" => 1, "/b" => 3, "/c" => 2}.each { |page, ms| span("GET #{page}", ms) { call("Request#GET", 1) } } }
    assert_equal "GET /b", json("explain", "t.rrtrace", "GET")["method"]
  end
end
