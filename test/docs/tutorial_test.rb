# frozen_string_literal: true

require "test_helper"
require "support/rails_case"

# The files of docs/tutorial.md, in a real server. rrtrace must name the lines that the page shows.
class TutorialTest < RailsCase
  PAGE = File.read(File.join(ROOT, "docs/tutorial.md"), encoding: "UTF-8")
  PLACE = %r{app/controllers/orders_controller\.rb:\d+}

  # What the page's generators make.
  def setup
    install("8.1")
    write("app/controllers/application_controller.rb", "class ApplicationController < ActionController::Base; end")
    write("app/models/user.rb", "class User < ActiveRecord::Base; end")
    write("app/models/order.rb", "class Order < ActiveRecord::Base; belongs_to :user; end")
    write("db/schema.rb", "ActiveRecord::Schema.define { create_table(:users) { it.string :name }; create_table(:orders, force: true) { it.references :user } }")
    write("config/initializers/rrtrace.rb", "Rails.application.config.rrtrace.slower_than = 0")
    PAGE.scan(/^`(\S+)`:\n\n```ruby\n(.*?)^```/m) { |name, source| write(name, source) }
    write("config.ru", "#{File.read(path("config.ru"))}\nload 'db/schema.rb'\nload 'db/seeds.rb'")
    start_puma
  end

  def test_it_finds_the_query_the_leak_and_the_deadlock
    get("/index")
    wait_until("the save") { saved.any? }
    assert_includes command("why", "tmp/traces"), PAGE[/in [\d,]+ repeats of .* LIMIT \?/]
    assert_includes command("why", "tmp/traces"), section("A slow request")[PLACE]

    attach = launch(TestCase::RUBY, EXE, "attach", @server.pid.to_s, "-o", "leak.rrtrace", "--events", "allocations")
    wait_until("the attach") { attach.err.include?("attached") }
    30.times { get("/recent") }
    Process.kill(:TERM, attach.pid)
    succeed(attach.finish)
    assert_equal section("A leak")[PLACE], command("memory", "leak.rrtrace")[/growing .*/][PLACE]

    clients = %w[restock reprice].map { |action| TCPSocket.new("127.0.0.1", @port).tap { |client| client.write("GET /#{action} HTTP/1.0\r\n\r\n") } }
    stacks = wait_until("the deadlock") { command("stacks", @server.pid.to_s)[/\ADeadlock:.*/m] }
    assert_equal section("A hang").scan(PLACE).uniq.sort, stacks.scan(PLACE).uniq.sort
  ensure
    clients&.each(&:close)
  end

  private

  def command(...) = succeed(rrtrace(...)).out.force_encoding("UTF-8")

  def section(title) = PAGE[/^## #{title}\n.*?^## /m]
end
