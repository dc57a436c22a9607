# frozen_string_literal: true

require "test_helper"

class NotificationsTest < TestCase
  def test_rails_events_become_nested_spans_without_their_values
    write("views/users/show.html.erb", "<%= User.where(name: 'secret 1').count %>")
    api(<<~RUBY, env: BUNDLE)
      %w[active_record active_job action_controller action_view].each { |library| require library }
      ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
      ActiveRecord::Base.connection.create_table(:users) { |table| table.string :name }
      ActiveJob::Base.queue_adapter = :inline
      ActiveJob::Base.logger = nil
      class User < ActiveRecord::Base; end
      class GreetJob < ActiveJob::Base
        def perform(name) = User.where("name = ?", name).or(User.where("name = 'secret 2'")).to_a
      end
      class UsersController < ActionController::Base
        append_view_path "views"
        def show = GreetJob.perform_now(params[:token])
      end
      show = -> { UsersController.action(:show).call(Rack::MockRequest.env_for("/users/1?token=secret3")) }
      show.call
      Rrtrace::Notifications.subscribe
      Rrtrace.trace(output: "t.rrtrace", &show)
    RUBY
    trace = read("t.rrtrace")
    assert_equal [<<~TREE], trace.outline { |row| row["kind"] == "span" && !row["name"].start_with?("instantiation", "perform_start") }
      process_action.action_controller
        perform.active_job
          sql.active_record
        render_template.action_view
          sql.active_record
    TREE
    args = ->(name) { trace.named(name).last["args"] }
    assert_equal [%(SELECT COUNT(*) FROM "users" WHERE "users"."name" = ?), "User Count"], args["sql.active_record"].values_at("sql", "name")
    assert_equal ["UsersController", "show", 200], args["process_action.action_controller"].values_at("controller", "action", "status")
    assert_equal %w[GreetJob default], args["perform.active_job"].values_at("job", "queue")
    assert_equal path("views/users/show.html.erb"), args["render_template.action_view"]["identifier"]
    assert_empty trace.rows.map(&:to_s).grep(/secret ?\d/)
  end

  def test_sql_is_read_in_its_connections_dialect_and_any_encoding
    api(<<~'RUBY', env: BUNDLE)
      Rrtrace::Notifications.subscribe
      connection = Struct.new(:adapter_name)
      broken = Class.new { def adapter_name = raise("no name") }.new
      Rrtrace.trace(output: "t.rrtrace") do
        [*%w[SQLite Mysql2 SQLite].map { |name| ["[o'b] = 'c'", connection.new(name)] }, ["[o'b] = 'c'", broken], ["'\xFF' = \xFF".b],
         ["é = 'b'".encode("UTF-16LE")], ["'表' = a".encode("Shift_JIS")], ["SELECT '#{"secret" * 100_000}'"], ["é" * 4000]].each do |sql, connection|
          ActiveSupport::Notifications.instrument("sql.active_record", sql:, connection:) {}
        end
      end
    RUBY
    assert_equal ["[o'b] = ?", "[o?c?", "[o'b] = ?", "?", "? = \\xFF", "é = ?", "? = a", "SELECT ?…", "#{"é" * 2048}…"],
      read("t.rrtrace").of("span").map { |row| row["args"]["sql"] }
  end

  def test_each_event_is_recorded_once_and_minor_ones_can_be_left_out
    api(<<~RUBY, env: BUNDLE)
      events = nil
      [true, false].each do |all|
        Rrtrace::Notifications.subscribe(all:)
        events ||= ActiveSupport::Notifications.tap { |events| events.subscribe(/heard/) {} }
        Rrtrace.trace(output: "\#{all}.rrtrace") do
          payload = {}
          events.instrument("heard.app", payload) { events.instrumenter.instrument("heard.app", payload) {} }
          %w[minor.app render_partial.action_view !private.action_view].each { |name| events.instrument(name) {} }
          catch(:away) { events.instrument(:"sql.active_record") { throw :away } }
        end
        Rrtrace::Notifications.unsubscribe
      end
    RUBY
    names = %w[heard.app heard.app minor.app render_partial.action_view sql.active_record]
    assert_equal [names, names - ["minor.app"]], %w[true false].map { |all| read("#{all}.rrtrace").of("span").map { |row| row["name"] } }
  end

  def test_an_exception_that_is_no_standard_error_is_named_too
    api(<<~RUBY, env: BUNDLE)
      class RequestTimeout < Exception; end
      Rrtrace::Notifications.subscribe
      Rrtrace.trace(output: "t.rrtrace") do
        ActiveSupport::Notifications.instrument("slow.app") { raise RequestTimeout }
      rescue RequestTimeout
      end
    RUBY
    assert_equal [{"error" => "RequestTimeout"}], read("t.rrtrace").named("slow.app").map { |row| row["args"] }
  end

  def test_subscribing_changes_nothing_else_and_can_be_undone
    result = api(<<~RUBY, env: BUNDLE)
      p Rrtrace::Notifications.subscribe, Rrtrace::Notifications.subscribe
      events = ActiveSupport::Notifications
      events.subscribe("heard.app") { |event| p event.payload.keys }
      Rrtrace.trace(output: "t.rrtrace") do
        p events.instrument("heard.app", password: "secret") { |payload| payload[:late] = 1 }
        p events.instrument("unheard.app", nil) { 2 }
        events.instrument("instant.app")
        events.instrument("fails.app") { raise IOError } rescue p $!.class
        events.instrument("sql.active_record", sql: nil) {}
        p Rrtrace::Notifications.unsubscribe, Rrtrace::Notifications.unsubscribe
        events.instrument("later.app") {}
      end
    RUBY
    assert_equal "true false [:password, :late] 1 2 IOError true false", result.out.split.join(" ")
    assert_equal [["span", "heard.app", {}], ["span", "unheard.app", {}], ["mark", "instant.app", {}], ["span", "fails.app", {"error" => "IOError"}], ["span", "sql.active_record", {}]],
      read("t.rrtrace").of("span", "mark").map { |row| row.values_at("kind", "name", "args") }
  end
end
