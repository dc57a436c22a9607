# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

# `memory` on traces in which it is known which allocations were recorded.
class MemoryEstimatesTest < SketchCase
  def record(weight:)
    script(events: "allocations") do
      10.times { allocation("Hash", "Shop#list /app/shop.rb:3", bytes: 4000, weight:) }
      allocation("String", "Shop#read /app/shop.rb:7", bytes: 65_536, weight:)
      9.times { allocation("Array", "Shop#sort /app/shop.rb:9", bytes: 2000, weight:) }
      allocation("Object", "Shop#rare /app/shop.rb:12", bytes: 40, weight:)
    end
  end

  def guesses(*flags) = text("memory", "t.rrtrace", *flags).scan(/^Note: (\w+) from \S*shop.rb:(\d+) rests on (.*), and may be far off.$/)

  def test_a_large_estimate_from_few_objects_has_a_note
    record(weight: 500)
    assert_equal [["String", "7", "1 recorded object"], ["Array", "9", "9 recorded objects"]], guesses
    assert_equal [["String", "7", "1 recorded object"]], guesses("--limit", "2")
    assert_equal [[500, 1], [5000, 10], [4500, 9], [500, 1]], json("memory", "t.rrtrace")["allocated"].map { |row| row.values_at("objects", "recorded") }
  end

  def test_an_exact_count_has_none
    record(weight: 1)
    assert_match(/^ +1 +65.5 kB  String/, text("memory", "t.rrtrace"))
    assert_empty guesses
  end
end
