# frozen_string_literal: true

require "io/console"
require "pty"
require "test_helper"
require_relative "../../support/sketch"

class ReportTest < SketchCase
  RACK = "/usr/lib/ruby/gems/3.4.0/gems/rack-3.1.0/lib/rack.rb"
  PARTS = %w[running gvl_wait blocked gc stall away].freeze

  def report(*flags) = json("report", "t.rrtrace", *flags)

  def names(*flags) = report(*flags)["methods"].map { |method| method["name"] }

  def split(name) = ms(report("--limit", "0")["slowest"].find { |call| call["name"] == name }, *PARTS)

  def mixed
    script do
      call("Rack#call", 1, path: RACK) do
        call("App#show", 2, line: 7) do
          span("sql", 1) { 3.times { c_call("IO#read") { syscall("read", 1) } } }
          call("Rack.escape", 8, path: RACK) { gc("minor", 2) }
        end
      end
    end
  end

  def on_terminal(width, env = {})
    PTY.open do |terminal, side|
      side.winsize = [40, width]
      assert system({"TERM" => "xterm", "NO_COLOR" => nil}.merge(env), CORE, "report", path("t.rrtrace"), out: side)
      side.close
      screen = +""
      loop { screen << terminal.readpartial(4096) }
    rescue Errno::EIO, EOFError
      screen.force_encoding("UTF-8")
    end
  end

  def test_methods_stand_apart_from_spans_system_calls_and_gc
    mixed
    all = report
    assert_equal [["Rack.escape", 1, 10, 10], ["App#show", 1, 16, 3], ["IO#read", 3, 3, 3], ["Rack#call", 1, 17, 1]],
      all["methods"].map { |row| [row["name"], row["calls"], *ms(row, "total", "self")] }
    assert_equal [["/app/app.rb", 7], [nil, nil]], all["methods"][1, 2].map { |row| row.values_at("path", "line") }
    assert_equal [["sql", 1, 4], ["read", 3, 3], ["minor", 1, 2]],
      all.values_at("spans", "syscalls", "gc").flatten.map { |row| [row["name"], row["calls"], *ms(row, "total")] }
    assert_equal [0, 17 * MS], all.values_at("dropped", "duration_ns")
    assert_match(/^ +1 +16.0 ms +3.00 ms +17.6% +16.0 ms +16.0 ms +16.0 ms +App#show +app.rb:7$/, text("report", "t.rrtrace"))
  end

  def test_percentiles_are_exact_for_few_calls_and_close_for_many
    script do
      (1..100).each { |ms| call("few", ms) }
      (1..2000).to_a.shuffle(random: Random.new(1)).each { |ms| call("many", ms) }
    end
    many, few = report["methods"].map { |row| ms(row, "p50", "p99", "max") }
    assert_equal [50, 99, 100], few
    many.zip([1000, 1980, 2000]) { |found, exact| assert_in_epsilon exact, found, 0.01 }
  end

  def test_recursion_counts_once_on_each_thread
    sketch { 2.times { thread { call("f", 1) { call("f", 1) { call("f", 1) } } } } }
    assert_equal [6, 6, 6], report["methods"].first.then { |row| [row["calls"], *ms(row, "total", "self")] }
    assert_includes text("report", "t.rrtrace"), "100.0%"
  end

  def test_sorting_filtering_and_limits
    mixed
    assert_equal %w[IO#read App#show], names("--sort", "calls", "--limit", "2")
    assert_equal %w[Rack#call App#show Rack.escape IO#read], names("--sort", "total")
    assert_equal %w[App#show], names("--path", "**/app/**")
    assert_equal %w[App#show], names("--path", "*.rb")
    assert_equal %w[Rack.escape Rack#call], names("--path", "rack/**")
    assert_includes text("report", "t.rrtrace", "--limit", "1"), "and 3 more"
    assert_includes text("report", "t.rrtrace", "--path", "nowhere"), "No method's path matches."
  end

  def test_globs_agree_with_ruby_and_never_backtrack
    random = Random.new(3)
    files = Array.new(200) { "x/#{Array.new(random.rand(1..3)) { Array.new(random.rand(1..2)) { %w[a b é].sample(random:) }.join }.join("/")}" }.uniq
    script { [*files, "a" * 400].each { |file| call(file, 1, path: file) } }
    40.times do
      glob = "x/#{Array.new(random.rand(1..3)) { %w[a *a b* ? ?? [ab] [!a]* {a,b{a,}} **/a **/?].sample(random:) }.join("/")}"
      assert_equal files.select { |file| File.fnmatch?(glob, file, File::FNM_PATHNAME | File::FNM_EXTGLOB) }.sort, names("--path", glob).sort, glob
    end
    assert_empty names("--path", "#{"{a,*}*" * 60}b")
  end

  def test_a_gem_inside_itself_counts_once
    mixed
    assert_equal [["rack", 2, 17, 11], ["(application)", 1, 16, 3], ["(core and C)", 3, 3, 3]],
      report("--by", "gem")["gems"].map { |row| [row["name"], row["calls"], *ms(row, "total", "self")] }
  end

  def test_paths_are_given_to_their_owners
    {
      "/srv/a/vendor/bundle/ruby/3.3.0/gems/net-http-0.4.1/lib/net/http.rb" => "net-http",
      "/var/lib/gems/3.1.0/gems/nokogiri-1.16.0-x86_64-linux/lib/nokogiri.rb" => "nokogiri",
      "/var/lib/gems/3.1.0/gems/http-2-1.0.0/lib/http/2.rb" => "http-2",
      "/h/.rvm/gems/ruby-3.3.0/gems/ruby-prof-1.7.0/lib/ruby-prof.rb" => "ruby-prof",
      "/usr/local/bundle/bundler/gems/rails-0123456789ab/activerecord/lib/a.rb" => "rails",
      "/usr/lib/ruby/vendor_ruby/rubygems/version.rb" => "rubygems",
      "/usr/lib/ruby/3.1.0/set.rb" => "(standard library)",
      "/usr/lib/x86_64-linux-gnu/ruby/3.1.0/rbconfig.rb" => "(standard library)",
      "/h/.asdf/installs/ruby/3.3.0/lib/ruby/3.3.0/erb.rb" => "(standard library)",
      "/usr/share/ruby/set.rb" => "(standard library)",
      "<internal:kernel>" => "(core and C)",
      "/srv/shop/gems/billing/lib/billing.rb" => "(application)",
      "/srv/ruby/shop-1.2/lib/shop.rb" => "(application)",
      "-e" => "(application)"
    }.each do |file, owner|
      script { call("f", 1, path: file) }
      assert_equal [owner], report("--by", "gem")["gems"].map { |row| row["name"] }, file
    end
  end

  def test_the_slowest_call_is_split_by_what_its_thread_did
    sketch do
      thread do
        call("serve", 1)
        call("serve", 2) do
          call("wait") { ready(10) { syscall("pthread_cond_wait", 10) } }
          c_call("IO#read") { suspended { syscall("read", 30) } }
          gc("major", 4) { syscall("munmap", 1) }
          stall("ring", 6)
          other_fiber { call("elsewhere") { suspended(7) } }
        end
      end
      thread { ready(3).then { call("other", 5) { gc("minor", 8) } } }
    end
    assert_equal [2, 12, 30, 13, 6, 7], split("serve")
    assert_equal [0, 0, 7, 0, 0, 0], split("elsewhere")
    assert_equal 6 * MS, report["stall_ns"]
  end

  def test_middleware_does_not_crowd_the_slowest_calls
    script do
      call("Outer#call", 1, path: RACK) { call("Inner#call", 1, path: RACK) { call("App#show", 1) { call("Db#query", 90, path: RACK) } } }
      call("Other#call", 92, path: RACK)
    end
    assert_equal %w[Other#call App#show Db#query], report["slowest"].map { |call| call["name"] }
  end

  def test_gvl_waits_are_inferred_on_ruby_3_1
    script(ruby: "3.1.2") do
      call("serve", 1) do
        c_call("Integer#times") { suspended(20) }
        c_call("Thread::Queue#pop") { suspended(30) }
        c_call("Kernel#sleep") { suspended { syscall("ppoll", 4).then { work(50) } } }
        c_call("Thread::Mutex#synchronize", 6)
      end
    end
    assert_equal [1, 70, 40, 0, 0, 0], split("serve")
    assert_includes text("report", "t.rrtrace"), "GVL waits are inferred"
  end

  def test_random_calls_split_into_parts_that_add_up
    random = Random.new(7)
    sketch { 3.times { thread { 40.times { improvise(random) } } } }
    calls = report("--limit", "0")["slowest"]
    assert_equal 30, calls.size
    calls.each { |call| assert_equal ms(call, "duration").first, ms(call, *PARTS).sum }
  end

  def test_what_the_trace_lacks_is_said
    sketch do
      2.times { note("Ractors are not traced.") }
      thread do
        call("a", 1, flag: :open) { [3, 4].each { |lost| gap("the ring was full", lost) } }
        2.times { call("b", 1, flag: :cut) }
      end
    end
    assert_equal [7, ["Ractors are not traced."], [{"name" => "the ring was full", "count" => 2, "dropped" => 7}], {"open" => 1, "cut" => 2, "clipped" => 0}],
      report.values_at("dropped", "notes", "gaps", "partial")
    assert_match(/7 dropped.*2 gaps \(the ring was full\), with 7 records lost.*1 call still open.*2 calls cut.*Ractors are not traced/m, text("report", "t.rrtrace"))
  end

  def test_names_are_whole_and_inert_in_a_pipe
    long = "Long##{"x" * 500}"
    script { [long, "a\e[31m\"\nb"].each { |name| call(name, 1) } }
    assert_equal [long, "a\e[31m\"\nb"], names
    out = text("report", "t.rrtrace")
    assert_includes out, long
    assert_includes out, "a\\u001B[31m\"\\nb"
    refute_includes out, "\e"
  end

  def test_tables_fit_a_terminal
    script { ["Deeply::#{"Nested::" * 20}Thing#finish", "漢字" * 40].each { |name| call(name, 1, path: "/app/#{"folder/" * 20}file.rb") } }
    [80, 101, 160].each do |width|
      screen = on_terminal(width, "NO_COLOR" => "1")
      assert_operator screen.lines(chomp: true).map { |line| line.size + line.count("漢字") }.max, :<=, width
      assert_match(/Deep.*….*#finish/, screen)
      refute_includes screen, "\e"
    end
    assert_match(%r{\e\[2m….*/file.rb:1\e\[0m}, on_terminal(160))
  end

  def test_a_process_that_calls_exec_is_one_process
    write("program.rb", "def work = 1\nwork")
    succeed(rrtrace("-o", "t.rrtrace", "--", RUBY, "-e", "exec #{RUBY.dump}, 'program.rb'"))
    assert_includes names, "Kernel#exec"
    assert_match(/ on 1 thread; none dropped/, text("report", "t.rrtrace"))
    refute_includes text("explain", "t.rrtrace", "work"), "process"
  end

  def test_bad_input
    mixed
    assert_refused 2, "--sort needs self, total, calls or max", "report", "t.rrtrace", "--sort", "size"
    assert_refused 2, "--by needs gem", "report", "t.rrtrace", "--by", "colour"
    assert_refused 2, "--limit needs a whole number", "report", "t.rrtrace", "--limit", "-1"
    assert_refused 1, "is not an rrtrace file", "report", write("notes.txt", "x" * 99)
  end
end
