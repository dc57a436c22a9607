# frozen_string_literal: true

require "test_helper"

# What needs gems. The rest is in test/ext.
class HangsWithGemsTest < TestCase
  def test_loads_are_seen_through_bootsnap_and_zeitwerk_whichever_starts_first
    write("app/order.rb", "require 'helper'; class Order; Item; end")
    write("app/item.rb", "class Item; end")
    write("lib/helper.rb", "require_relative 'inner'")
    write("lib/inner.rb", "")
    loaders = <<~RUBY
      $LOAD_PATH << File.expand_path("lib")
      require "bootsnap"
      require "zeitwerk"
      Bootsnap.setup(cache_dir: "cache")
      loader = Zeitwerk::Loader.new.tap { |new| new.push_dir("app") }.tap(&:enable_reloading).tap(&:setup)
    RUBY
    start = "Rrtrace.start(output: 't.rrtrace', events: 'loads')\n"
    [start + loaders, loaders + start].each do |setup|
      api("#{setup}Order; loader.reload; Item", env: BUNDLE)
      outline = read("t.rrtrace").outline { |row| row["name"].start_with?(dir) }.join.gsub("#{dir}/", "")
      assert_equal "app/order.rb\n  lib/helper.rb\n    lib/inner.rb\n  app/item.rb\napp/item.rb\n", outline
    end
  end

  def test_stacks_names_who_has_the_connections_of_a_pool
    program = launch(RUBY, "-I", LIB, "-rrrtrace", write("program.rb", <<~RUBY), env: BUNDLE)
      require "active_record"
      Rrtrace.always_on
      ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: "shop.sqlite3", pool: 2, checkout_timeout: 600, reaping_frequency: nil)
      pool, held = ActiveRecord::Base.connection_pool, Queue.new
      %w[ann bob].each { |name| Thread.new { pool.with_connection { held << true and sleep } }.name = name and held.pop }
      puts "ready"
      $stdout.flush
      pool.checkout
    RUBY
    wait_until("the program") { program.out.include?("ready") }
    main = wait_until("the wait") { JSON.parse(succeed(rrtrace("stacks", program.pid.to_s, "--json")).out)["threads"].find { |thread| thread["held_by"] } }
    assert_equal ["main", "a connection of the pool primary", "ann, bob"], main.values_at("name", "waiting_for", "held_by")
    text = succeed(rrtrace("stacks", program.pid.to_s)).out
    assert_match(/^ann, bob: waiting .*for the end of a sleep/, text)
    assert_match(/^  \(\d+ frames of gems and of Ruby\)$/, text)
    refute_match(/frames of gems/, succeed(rrtrace("stacks", program.pid.to_s, "--all")).out)
  end

  def test_wrong_use_of_stacks_is_named
    {[] => [2, "usage: rrtrace stacks"], ["x"] => [2, "x is not a process id"], %w[1 --jsn] => [2, "unknown option --jsn"],
     [Process.pid.to_s] => [1, "it has not called Rrtrace.listen"]}.each do |arguments, (code, words)|
      result = rrtrace("stacks", *arguments)
      assert_equal code, result.code
      assert_includes result.err, words
    end
  end

  def test_an_overdue_unit_keeps_to_its_threshold_has_a_rate_of_its_own_and_is_announced
    out = api(<<~RUBY).out
      Rrtrace.always_on(dir: "saved", slower_than: 0, overdue_after: 0.1, saves_per_minute: 1)
      announced = Queue.new
      Rrtrace.on_save { |_, summary| announced << summary.name }
      Rrtrace.capture(name: "quick") {}
      puts announced.pop
      Thread.new { Rrtrace.capture(name: "patient", slower_than: 600) { sleep } }.then { |thread| Thread.pass until thread.stop? }
      Rrtrace.capture(name: "stuck") { puts announced.pop }
    RUBY
    assert_equal [%w[quick stuck]] * 2, [out.split, Dir.children(path("saved")).map { |name| name[/\w+/] }.sort]
  end
end
