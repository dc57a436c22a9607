# frozen_string_literal: true

require_relative "../test_helper"

# Each scenario's header gives its right result; see test/scenarios/README.md.
class ScenariosTest < TestCase
  Dir[File.join(ROOT, "test/scenarios/*.rb")].each do |script|
    define_method(:"test_#{File.basename(script, ".rb")}") do
      header = File.read(script, encoding: "UTF-8")
      untraced = execute(RUBY, script)
      traced = execute(RUBY, "--disable-gems", EXE, "-o", "t.rrtrace", script)
      assert_equal header[/^# exit: (\d+)/, 1].to_i, traced.code, traced.err
      assert_equal untraced.out, traced.out
      assert_equal untraced.err, traced.err.gsub(/^rrtrace: Calls in Ractors.*\n/, "")

      trace = read("t.rrtrace")
      assert_equal 0, trace.report["dropped"]
      header.scan(/^# calls: (\S+) (\d+)/) do |name, count|
        assert_equal count.to_i, trace.report["methods"].sum { |method| (method["name"] == name) ? method["calls"] : 0 }, name
      end
      header.scan(/^# depth at most: (\S+) (\d+)/) do |name, depth|
        assert_operator trace.matching(name).map { |row| row["depth"] }.max, :<=, depth.to_i
      end
    end
  end
end
