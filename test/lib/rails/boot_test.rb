# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

class RailsBootTest < RailsCase
  SAY = 'puts format("traced: %s, %s", Rrtrace.started?, Rrtrace.capture { "captured" })'

  def setup = install("8.1")

  def traced(result) = result.out[/^traced: (\w+), captured$/, 1]

  def test_it_stays_out_of_consoles_rake_tasks_and_tests_unless_asked
    assert_equal "false", traced(rails("console", stdin: "#{SAY}\n", env: {"HOME" => path("tmp")}))
    assert_equal "false", traced(rails("traced"))
    assert_equal "false", traced(rails("runner", SAY, env: {"RAILS_ENV" => "test"}))
    assert_equal "true", traced(rails("traced", env: {"RRTRACE_ENABLED" => "1"}))
  end

  def test_the_variable_turns_it_all_off
    write("config/initializers/zz.rb", "Rails.configuration.rrtrace.enabled = true")
    result = rails("runner", <<~RUBY, env: {"RRTRACE_ENABLED" => "0"})
      p Rrtrace.always_on, Rrtrace.capture(slower_than: 0) { 1 }, Rrtrace::Rack.new(nil).then { Rrtrace.started? }
      p Rails.application.middleware.map(&:name).grep(/Rrtrace/), Thread.list.map(&:name).grep(/rrtrace/), Rrtrace::Notifications.subscribed?
    RUBY
    assert_equal "false 1 false [] [] false", result.out.split.join(" ")
  end

  def test_a_wrong_setting_is_named_at_boot
    write("config/initializers/zz.rb", 'Rails.configuration.rrtrace.own << "no_such_gem"')
    result = start("config/environment.rb").finish
    assert_includes result.err, 'config.rrtrace.own: "no_such_gem" is not an engine, a gem of the bundle or a folder (Rrtrace::UsageError)'
  end

  def test_the_application_boots_where_the_recorder_has_no_room
    write("config/initializers/zz.rb", "Rails.configuration.rrtrace.buffer = 4 << 30; Process.setrlimit(:AS, 4 << 30)")
    result = start("bin/rails", "runner", SAY).finish
    assert_equal "false", traced(result)
    assert_includes result.err, "rrtrace: the application is not traced: "
  end

  def test_the_loads_event_shows_initializers_in_an_application_without_the_gem
    write("boot.rb", <<~RUBY)
      require "./config/boot"
      require "rails"
      Class.new(Rails::Railtie) { def self.name = "Cache" }.tap { |railtie| railtie.initializer("cache.warm_up") { sleep 0.7 } }.instance.run_initializers
    RUBY
    succeed(start(EXE, "-o", "t.rrtrace", "--events", "loads,samples", "boot.rb").finish)
    assert_equal ["cache.warm_up"], read("t.rrtrace").matching("initializer.railties").map { |row| row["args"]["name"] }
    assert_includes succeed(execute(CORE, "why", "t.rrtrace")).out, "cache.warm_up"
  end

  def test_a_traced_boot_has_a_span_for_each_initializer
    succeed(start(EXE, "-o", "t.rrtrace", "--events", "samples", "config/environment.rb", env: {"WARM_UP" => "0.2"}).finish)
    trace = read("t.rrtrace")
    slow = trace.matching("initializer.railties").find { |row| row["args"]["name"] == "shop.warm_up" }
    assert_equal ["Shop::Application", path("config/application.rb")], slow["args"].values_at("owner", "file")
    assert_operator slow["duration_ns"], :>=, 200_000_000
    assert_equal [path("config/initializers/rrtrace.rb")], trace.matching("load_config_initializer.railties").map { |row| row["args"]["initializer"] }
  end
end
