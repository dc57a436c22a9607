# frozen_string_literal: true

require "test_helper"
require_relative "../../support/probes_case"
require_relative "../../support/slow_orders"

# `why` on what real programs record.
class WhyProgramsTest < ProbesCase
  include SlowOrders

  NOW = "Process.clock_gettime(Process::CLOCK_MONOTONIC)"

  def why(*arguments, **options) = JSON.parse(succeed(execute(CORE, "why", *arguments, "--json", **options)).out)

  def first_finding(...) = why(...)["units"].first["findings"].first

  def test_hooks_without_samples_give_each_cause_its_method
    found = causes

    assert_equal KINDS.values, found.values.map { |finding| finding["kind"] }
    assert_equal %w[query query pay price report purge retry_later stock invoice export total].map { |name| "Orders##{name}" },
      found.values.map { |finding| finding["method"] }
    assert_includes found["price"]["detail"], 'probably held by thread "refresher"'
    assert_includes why("t.rrtrace")["notes"].join, "Add `samples` to --events"
  end

  def test_a_save_is_explained_for_its_own_unit_alone
    write("app/job.rb", <<~RUBY)
      def fetch(port)
        socket = TCPSocket.new("127.0.0.1", port)
        Net::HTTP.new("127.0.0.1", port, nil).tap { |http| http.read_timeout = 0.3; http.max_retries = 0 }.get("/?secret")
      rescue Net::ReadTimeout
        socket.close
      end
    RUBY
    api(<<~RUBY)
      require "net/http"
      Rrtrace.always_on(only: "app/**/*", slower_than: 0.2, listen: false)
      require "./app/job"
      server = TCPServer.new("127.0.0.1", 0)
      Rrtrace.capture(name: "slow") do
        Thread.new { Rrtrace.capture(name: "beside", slower_than: 1000) { 1 } }.join
        fetch(server.addr[1])
      end
    RUBY

    assert_equal %w[slow], why("tmp/traces")["units"].map { |unit| unit["name"] }
    assert_equal %w[slow beside], why("tmp/traces", "--all")["units"].map { |unit| unit["name"] }
    assert_equal ["http", 1, path("app/job.rb"), 3, "127.0.0.1, ending in Net::ReadTimeout"],
      first_finding("tmp/traces").values_at("kind", "count", "path", "line", "detail")
  end

  def test_a_boot_names_the_slow_gem_and_the_line_that_requires_it
    write("gems/charts-1.2.0/lib/charts.rb", "require_relative 'charts/axes'\nrequire_relative 'charts/bars'\n")
    %w[axes bars].each { |name| write("gems/charts-1.2.0/lib/charts/#{name}.rb", "done = #{NOW} + 0.15\nnil while #{NOW} < done\n") }
    write("bin/server", "x = 1\nrequire './gems/charts-1.2.0/lib/charts'\n")
    succeed(rrtrace("-o", "t.rrtrace", "--events", "samples,loads,gc,threads,syscalls", write("boot.rb", "load '#{path("bin/server")}'")))

    assert_match(%r{\Aboot.rb took .*: .* loading the gem charts, from bin/server:2\.\z}, why("t.rrtrace")["units"].first["sentence"])
  end

  def test_a_line_is_shown_only_while_it_is_the_one_that_ran
    record = ->(**env) { succeed(rrtrace("-o", "t.rrtrace", "--events", "samples,threads,syscalls", "app.rb", env: env.transform_keys(&:to_s))) }
    git = ->(*words) { succeed(execute("git", "-c", "user.name=a", "-c", "user.email=a@example.com", *words)).out.chomp }
    write("app.rb", "\uFEFF  sleep 0.2 # é\r\n")
    git.call("init", "-q")
    git.call("add", "app.rb")
    git.call("commit", "-qm", "first")
    record.call
    assert_equal "sleep 0.2 # é", first_finding("t.rrtrace")["source"]
    write("app.rb", "sleep 0.3\n")
    assert_equal [1, nil], first_finding("t.rrtrace").values_at("line", "source")

    record.call(OTEL_RESOURCE_ATTRIBUTES: "host.name=web%201")
    assert_nil first_finding("t.rrtrace")["source"]
    record.call(OTEL_RESOURCE_ATTRIBUTES: "host.name=web%201", GIT_SHA: git.call("rev-parse", "HEAD"))
    assert_equal "sleep 0.2 # é", first_finding("t.rrtrace")["source"]
  end

  def test_a_file_of_the_first_version
    unit, = why(File.join(ROOT, "test/fixtures/version-1.rrtrace"))["units"]

    assert_equal ["format_sample.rb", "run", unit["duration_ns"]], [unit["name"], unit["unit"], unit["findings"].sum { |finding| finding["ns"] }]
    assert_includes unit["findings"].map { |finding| finding["text"] }, "waiting for a subprocess (Process.wait)"
  end
end
