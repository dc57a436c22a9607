# frozen_string_literal: true

# Runs examples/slow_orders.rb, whose jobs are each slow for one reason.
module SlowOrders
  EXAMPLE = File.join(TestCase::ROOT, "examples/slow_orders.rb")
  KINDS = {"list" => "repeated_query", "search" => "slow_query", "pay" => "http", "price" => "lock", "status" => "gvl",
           "purge" => "gc", "retry_later" => "sleep", "stock" => "io", "invoice" => "subprocess", "export" => "load",
           "total" => "cpu"}.freeze

  # Each job's first finding, from a run in which the machine held up no job for long.
  def causes(*flags)
    record = lambda do
      succeed(rrtrace("-o", "t.rrtrace", *flags, EXAMPLE))
      JSON.parse(succeed(execute(TestCase::CORE, "why", "t.rrtrace", "--json")).out)["units"].to_h { |unit| [unit["name"], unit] }
    end
    units = undisturbed(record) { |all| all.except("purge").values.all? { |unit| unit["duration_ns"].between?(50e6, 290e6) } }
    units.each_value { |unit| assert_equal unit["duration_ns"], unit["findings"].sum { |finding| finding["ns"] } }
    KINDS.to_h { |job, _| [job, units.fetch(job)["findings"].first] }
  end
end
