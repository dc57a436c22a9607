# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"

class DiffTest < SketchCase
  def record(file, calls, path: "/app/app.rb", line: 1, ms: {}, **details)
    script(file, **details) { calls.each { |name, count| count.times { call(name, ms.fetch(name, 1), path:, line:) } } }
  end

  def diff(*flags) = json("diff", "old", "new", *flags)["methods"].map { |row| row.values_at("name", "old_calls", "new_calls") }

  def check(*flags) = execute(CORE, "diff", "old", "new", "--fail-over", *flags)

  def assert_fails(message, result)
    assert_equal 1, result.code, result.err
    assert_includes result.err, message
    refute_includes result.out, "passed"
  end

  def test_changes_are_ranked_although_methods_moved
    record("old", {"same" => 5, "more" => 10, "slower" => 1, "gone" => 3})
    record("new", {"same" => 5, "more" => 40, "slower" => 1, "added" => 4}, path: "/app/moved.rb", line: 9, ms: {"slower" => 99})
    assert_equal [["more", 10, 40], ["added", 0, 4], ["gone", 3, 0], ["slower", 1, 1]], diff
    assert_equal [["slower", 1, 1]], diff("--sort", "self", "--limit", "1")
    assert_match(/from 19 to 50.*10 +40 +\+300.0% +\+30.0 ms +\+30.0 ms +more +moved.rb:9$.* new .* gone /m, text("diff", "old", "new"))
  end

  def test_addresses_and_template_hashes_do_not_count_as_changes
    record("old", {"#<Class:0x00007f1122334455>#_show_html_erb___1234567890123456789_8120" => 2, "V#__tilt_880" => 1, "A#x__1" => 1})
    record("new", {"#<Class:0x00007faabbccddee>#_show_html_erb__987654321098765432_9340" => 2, "V#__tilt_1240" => 1, "A#x__2" => 1})
    assert_equal [["A#x__1", 1, 0], ["A#x__2", 0, 1]], diff
  end

  def test_the_check_fails_only_above_the_limit
    record("old", {"a" => 10, "b" => 100})
    record("new", {"a" => 11, "b" => 50}, ms: {"b" => 500})
    assert_includes succeed(check("10")).out, "The check passed"
    assert_fails "check failed: a went from 10 to 11 calls, which is more than 9.9% up", check("9.9%")
    succeed(check("0", "--min-calls", "12"))
    answer = JSON.parse(check("0", "--json").out)
    assert_equal [false, [false, true]], [answer["passed"], answer["methods"].map { |row| row["over"] }]
  end

  def test_a_renamed_method_passes_and_added_work_fails
    record("old", {"a" => 10})
    record("new", {"b" => 10})
    succeed(check("0"))
    record("new", {"a" => 10, "b" => 10})
    assert_fails "the whole program went from 10 to 20 calls", check("50")
  end

  def test_a_path_narrows_the_check
    [["old", 1], ["new", 9]].each { |file, count| script(file) { call("mine") { count.times { call("theirs", path: "/gems/x-1.0/x.rb") } } } }
    assert_fails "theirs", check("10")
    succeed(check("10", "--path", "/app/**"))
  end

  def test_no_check_passes_on_counts_that_cannot_be_trusted
    %w[old new].permutation do |bad, good|
      record(good, {"a" => 1})
      script(bad) { call("a") { gap("the ring was full", 0) } }
      assert_fails "#{bad} has gaps", check("1000")
      assert_includes text("diff", "old", "new"), "1 gap (the ring was full)"
      write(bad, File.binread(path(good))[0..-3])
      assert_fails "#{bad} has gaps", check("1000")
      record(bad, {})
      assert_fails "#{bad} holds no calls", check("1000")
      assert_fails "#{good} holds no calls whose path matches --path", check("1000", "--path", "none/**")
      record(bad, {"a" => 1}, engine: "probes")
      assert_fails "different --events or --engine", check("1000")
    end
  end

  def test_a_closed_pipe_does_not_hide_a_failure
    record("old", {"a" => 1})
    record("new", {"a" => 2})
    IO.pipe do |reader, writer|
      reader.close
      system(CORE, "diff", "old", "new", "--fail-over", "1", chdir: dir, out: writer, err: File::NULL)
      assert_equal 1, Process.last_status.exitstatus
    end
  end

  def test_bad_input
    record("old", {"a" => 1})
    ["", "-1", "ten", "nan", "1e3", "1.2.3", "5%%"].each { |value| assert_refused 2, "needs a percentage", "diff", "old", "old", "--fail-over", value }
    assert_refused 1, "cannot read missing", "diff", "old", "missing"
  end
end
