# frozen_string_literal: true

require_relative "../../support/probes_case"

class ProbedScenariosTest < ProbesCase
  # Defined in evaluated strings.
  UNSEEN = %w[Slot199#weight Sign#größe].freeze

  Dir[File.join(ROOT, "test/scenarios/*.rb")].each do |script|
    define_method(:"test_#{File.basename(script, ".rb")}") do
      source = File.read(script, encoding: "UTF-8")
      trace = assert_same_behaviour(script)
      calls = counts(trace)

      source.scan(/^# calls: (\S+) (\d+)/) do |name, count|
        assert_equal UNSEEN.include?(name) ? 0 : Integer(count), calls[name], name
      end
      source.scan(/^# depth at most: (\S+) (\d+)/) do |name, depth|
        assert_operator trace.named(name).map { |call| call["depth"] }.max, :<=, Integer(depth)
      end
    end
  end
end
