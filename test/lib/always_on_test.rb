# frozen_string_literal: true

require_relative "../test_helper"

class AlwaysOnTest < TestCase
  def setup
    write("app/shop.rb", <<~RUBY)
      class Shop
        def call(_env)
          Library.work
          [200, {}, ["ok"]]
        end
      end
    RUBY
    write("vendor/library.rb", <<~RUBY)
      module Library
        def self.work = sleep(0.05)
      end
    RUBY
  end

  def run_app(source, **options) = api(source.sub("LOAD", %(require "./vendor/library"; require "./app/shop")), env: BUNDLE, **options)

  def saved(glob) = Dir.glob(glob, base: dir).map { |file| read(file) }

  def test_own_code_is_exact_the_rest_is_sampled_and_the_middleware_takes_the_settings
    run_app(<<~RUBY)
      abort unless Rrtrace.always_on(only: "app/**/*", slower_than: 0.01, dir: "slow") && !Rrtrace.always_on
      LOAD
      Dir.chdir("app")
      Rrtrace::Rack.new(Shop.new).call({"REQUEST_METHOD" => "GET", "PATH_INFO" => "/"})
      Rrtrace::Rack.new(Shop.new, slower_than: 60).call({"REQUEST_METHOD" => "GET", "PATH_INFO" => "/quick"})
    RUBY
    trace, *others = saved("slow/*.rrtrace")
    assert_empty others
    assert_equal ["Shop#call"], trace.calls.map { |row| row["name"] }
    wait = trace.of("sample").max_by { |row| row["weight_ns"] }
    assert_equal [["Kernel#sleep", nil], ["Library.work", 2], ["Shop#call", 3]], wait["stack"].first(3).map { |frame| frame.values_at("name", "line") }
  end

  def test_by_default_the_current_folder_but_for_vendor_is_the_application
    FileUtils.mkdir(path("a [b]"))
    FileUtils.mv(%w[app vendor].map { |folder| path(folder) }, path("a [b]"))
    run_app(<<~RUBY, chdir: path("a [b]"))
      Rrtrace.always_on(slower_than: 0)
      LOAD
      Rrtrace.capture(name: "import") { Shop.new.call({}) }
    RUBY
    assert_equal [["Shop#call"]], saved("a*/tmp/traces/import-*").map { |trace| trace.calls.map { |row| row["name"] } }
  end

  def test_queries_are_spans_with_their_line_and_a_forked_worker_saves_too
    run_app(<<~RUBY)
      Rrtrace.always_on(slower_than: 0)
      require "active_support"
      app = Rrtrace::Rack.new(lambda do |_env|
        ActiveSupport::Notifications.instrument("sql.active_record", sql: "SELECT 1") { [200, {}, []] }
      end)
      Process.wait(fork { app.call({"REQUEST_METHOD" => "GET", "PATH_INFO" => "/"}) })
    RUBY
    query = saved("tmp/traces/*").first.named("sql.active_record").first
    assert_equal [path("program.rb"), 4], query["stack"].first.values_at("path", "line")
  end

  def test_it_listens_unless_told_not_to
    assert_equal "true", run_app("Rrtrace.always_on; print !Rrtrace.listen").out
    assert_equal "false", run_app("Rrtrace.always_on(listen: false); print !Rrtrace.listen").out
  end

  def test_a_wrong_setting_starts_nothing_and_the_defaults_end_with_the_mode
    result = run_app(<<~RUBY)
      [{slower_than: "soon"}, {dir: 1}, {colour: :red}].each do |options|
        Rrtrace.always_on(**options)
      rescue Rrtrace::UsageError
        print Rrtrace.started?, " "
      end
      Rrtrace.always_on
      Rrtrace.stop
      begin
        Rrtrace.capture { abort }
      rescue Rrtrace::UsageError => error
        print error.message
      end
    RUBY
    assert_equal "false false false slower_than must be a number of seconds, not nil", result.out
  end
end
