# frozen_string_literal: true

require "test_helper"
require_relative "../support/slow_orders"

class WhyTest < TestCase
  include SlowOrders

  def test_samples_give_each_cause_its_line
    found = causes("--events", "samples,gc,threads,syscalls,locks,loads")

    assert_equal KINDS.values, found.values.map { |finding| finding["kind"] }
    %w[pay price status purge retry_later stock invoice total].each do |job|
      assert_match(/# #{KINDS[job]}\z/, found[job]["source"], found[job].inspect)
    end
    assert_equal [30, "SELECT * FROM users WHERE id = ?"], found["list"].values_at("count", "detail")
    assert_match(/held by refresher in Orders#price/, found["price"]["detail"])
    assert_match(/thread "reporter" ran Orders#report/, found["status"]["detail"])
    assert_match(/spreadsheet.*\.rb/, found["export"]["detail"])
  end
end
