# frozen_string_literal: true

require "test_helper"

class PlantedCausesTest < TestCase
  def core(*arguments) = JSON.parse(succeed(execute(CORE, *arguments, "--json")).out)

  def largest_cause(method) = core("explain", "t.rrtrace", method)["causes"].first

  def chain(cause) = cause ? [cause, *chain(cause["inside"]&.first)] : []

  def record = read("t.rrtrace", succeed(rrtrace("-o", "t.rrtrace", File.join(ROOT, "examples/planted_causes.rb"))))

  # The fifth call of each endpoint meets the trouble.
  def stands_out?(trace, method) = trace.durations(method).then { |all| all.delete_at(4) > 3 * all.max }

  def test_explain_names_each_planted_cause
    undisturbed(-> { record }) { |trace| %w[price status checkout stock].all? { |name| stands_out?(trace, "Shop##{name}") } }

    lock = chain(largest_cause("Shop#price"))
    assert_equal %w[PriceCache#fetch Thread::Mutex#synchronize suspended], lock.map { |cause| cause["name"] }
    assert_equal [true, 'thread "refresher" in PriceCache#refresh'], lock.last.values_at("lock", "held_by")

    gvl = largest_cause("Shop#status")
    assert_equal %w[ready state], gvl.values_at("name", "kind")
    assert_includes gvl["held_by"], 'thread "reporter" in SalesReport#build'

    assert_equal %w[major gc], largest_cause("Shop#checkout").values_at("name", "kind")

    read = chain(largest_cause("Shop#stock"))
    assert_equal %w[Warehouse#count IO#sysread], read.first(2).map { |cause| cause["name"] }
    assert_equal "syscall", read.last["kind"]

    slowest = core("report", "t.rrtrace", "--limit", "0")["slowest"].to_h do |call|
      [call["name"], call.slice("running_ns", "gvl_wait_ns", "blocked_ns", "gc_ns").max_by(&:last).first]
    end
    assert_equal %w[blocked_ns gvl_wait_ns gc_ns blocked_ns], slowest.values_at("Shop#price", "Shop#status", "Shop#checkout", "Shop#stock")
  end
end
