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
