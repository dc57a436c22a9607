# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

class SuitesTest < RailsCase
  FACTORY = <<~RUBY
    module Factory
      def self.user = sleep(0.1)
    end
  RUBY

  def tests = read("tmp/tests.rrtrace").of("span").select { |row| row["unit"] }

  def check_summary(out, slowest:, count:)
    summary = out[/^The slowest tests:\n.*/m] or flunk out
    assert_match(/\A  #{slowest} took .* asleep|\A  #{slowest} took .*sleep/, summary.lines[1])
    assert_match(%r{^The lines that cost the suite most:\n.* in #{count} tests  support/factory.rb:2  def self.user = sleep\(0.1\)$}, summary)
    assert_equal "For more: rrtrace why tmp/tests.rrtrace\n", summary.lines.grep(/\S/).last
  end

  def test_minitest_with_setup_and_teardown_and_a_gem_that_chains_run
    write("support/factory.rb", FACTORY)
    result = ruby(write("test/user_test.rb", <<~RUBY), env: BUNDLE)
      require "minitest/autorun"
      require "rrtrace/minitest"
      require "./support/factory"
      class Minitest::Test
        alias_method :plain_run, :run
        def run = plain_run
      end
      class UserTest < Minitest::Test
        def setup = Factory.user
        def teardown = Factory.user
        def test_slow = sleep(0.3)
        def test_fails = Process.wait(fork {}).then { assert_equal 1, 2 }
      end
    RUBY
    assert_equal [1, ""], [result.code, result.err]
    assert_includes result.out, "2 runs, 1 assertions, 1 failures, 0 errors"
    check_summary(result.out, slowest: "UserTest#test_slow", count: 2)
    assert_equal [["UserTest#test_fails", "test", "test/user_test.rb", 12], ["UserTest#test_slow", "test", "test/user_test.rb", 11]],
      tests.map { |row| [*row.values_at("name", "unit", "group"), row["args"]["line"]] }.sort
    assert_operator tests.map { |row| row["duration_ns"] }.min, :>=, 200_000_000
  end

  def test_rspec_with_its_hooks_and_a_formatter_for_programs
    write("support/factory.rb", FACTORY)
    write("spec/user_spec.rb", <<~RUBY)
      require "./support/factory"
      RSpec.describe "A user" do
        around { |example| Factory.user and example.run }
        after { Factory.user }
        it("is slow") { sleep 0.3 }
        it("fails") { raise IOError }
      end
    RUBY
    result = ruby("-e", 'load Gem.bin_path("rspec-core", "rspec")', "--", *%w[-r rrtrace/rspec -f progress -f json -o out.json spec], env: BUNDLE)
    assert_equal [1, ""], [result.code, result.err]
    check_summary(result.out[/^2 examples, 1 failure$.*^For more: .*?\n/m], slowest: "A user is slow", count: 2)
    refute_includes result.out, "lib/rrtrace"
    assert_equal 2, JSON.parse(File.read(path("out.json")))["summary"]["example_count"]
    assert_equal [["A user is slow", "spec/user_spec.rb"], ["A user fails", "spec/user_spec.rb"]], tests.map { |row| row.values_at("name", "group") }
  end

  VERSIONS.each do |version|
    define_method(:"test_the_parallel_tests_of_rails_#{version}_end_in_one_summary") do
      install(version)
      write("support/factory.rb", FACTORY)
      write("db/schema.rb", "ActiveRecord::Schema.define(version: 1) {}")
      write("test/shop_test.rb", <<~RUBY)
        require_relative "../config/environment"
        require "rails/test_help"
        require "rrtrace/minitest"
        require "./support/factory"
        class ShopTest < ActionDispatch::IntegrationTest
          parallelize(workers: 2, threshold: 1)
          setup { Factory.user }
          5.times { |number| test("quick \#{number}") { assert_equal 1, ActiveRecord::Base.connection.select_value("SELECT 1") } }
          test("slow") { sleep 0.5 and assert_equal 200, get("/orders/quick") }
        end
      RUBY
      out = rails("test", env: {"RAILS_ENV" => "test"}).out
      assert_includes out, "6 runs, 6 assertions, 0 failures, 0 errors"
      assert_equal 1, out.scan("The slowest tests").size
      assert_match(/^  ShopTest#test_slow took /, out)
      assert_match(%r{ in 6 tests  support/factory.rb:2 }, out)
      assert_equal [[["test", "test/shop_test.rb"]] * 6, 2], [tests.map { |row| row.values_at("unit", "group") }, tests.uniq { |row| row["pid"] }.size]
      assert_equal 5, read("tmp/tests.rrtrace").matching("sql.active_record").count { |row| row["args"]["sql"] == "SELECT ?" && row["depth"] == 1 }
    end
  end
end
