# frozen_string_literal: true

require "test_helper"
require_relative "../../support/sketch"
require_relative "../export/readers"

# The commands that read several traces at once.
class FoldersTest < SketchCase
  include Readers

  USERS = "SELECT * FROM users WHERE id = ?"

  # A save of one request, which also holds a part of the one that ran beside it.
  def save(file, queries:, group: "Orders#index", release: "/app", line: 4)
    sketch(file, mode: "flight", directory: release, host: "web-1", revision: File.basename(release), saved_thread: 1, saved_fiber: 1) do
      thread("one") do
        span("GET /orders", unit: "request", group:) do
          call("Orders#index", path: "#{release}/orders.rb") do
            sample(10, "Orders#index #{release}/orders.rb:2")
            queries.times do
              call("Order#user", path: "#{release}/order.rb") { span("sql.active_record", 5, stack: stack("row #{release}/_row.erb:#{line}"), args: {sql: USERS}) }
            end
          end
        end
      end
      thread("two") { span("GET /beside", unit: "request") { call("Other#work", 3) } }
    end
  end

  def dump(*arguments) = text("dump", *arguments).lines.map { |line| JSON.parse(line) }

  def test_a_report_adds_up_the_saved_requests_and_nothing_that_ran_beside_them
    save("saves/a.rrtrace", queries: 1)
    save("saves/b é.rrtrace", queries: 3, release: "/next")
    report = json("report", "saves")
    assert_equal [["Orders#index", "/app/orders.rb", 2, 40], ["Order#user", "/app/order.rb", 4, 20]].sort,
      report["methods"].map { |row| [*row.values_at("name", "path", "calls"), *ms(row, "total")] }.sort
    assert_equal [["Orders#index", 2, 20 * MS]], report["sampled"].map { |row| row.values_at("name", "samples", "self_ns") }
    assert_equal ["GET /orders", "saves/b é.rrtrace", 0, 25 * MS], report["slowest"].first.values_at("name", "file", "start_ns", "duration_ns")
    assert_equal report, json("report", "saves/a.rrtrace", "saves/b é.rrtrace", "saves")
    assert_match(/\A.* in 40.0 ms, from 2 files; none dropped.\nNote: Of each save, only the thread/, text("report", "saves"))
  end

  def test_whole_traces_give_the_sums_of_their_own_reports
    random = Random.new(11)
    files = Array.new(4) { |number| sketch("runs/#{number}.rrtrace") { 2.times { thread { 20.times { improvise(random) } } } } }
    sums = ->(reports) { reports.flat_map { |report| report["methods"] }.group_by { |row| row["name"] }.transform_values { |rows| %w[calls total_ns self_ns].map { |key| rows.sum { |row| row[key] } } } }
    assert_equal sums.call(files.map { |file| json("report", file) }), sums.call([json("report", "runs")])
  end

  def test_damaged_and_foreign_files_are_named_and_skipped
    whole = File.binread(save("saves/a.rrtrace", queries: 1))
    write("saves/cut.rrtrace", whole[0..-40])
    write("saves/spoilt.rrtrace", whole.sub("SELECT", "SPOILT"))
    write("saves/notes.txt", "x" * 99)
    [%w[report saves --json], %w[dump saves], %w[export saves -o - --format folded], %w[diff saves/a.rrtrace saves]].each do |arguments|
      result = succeed(execute(CORE, *arguments))
      assert_equal %w[cut.rrtrace notes.txt spoilt.rrtrace], result.err.lines.map { |line| line[%r{skipped: saves/(\S+)}, 1] }, arguments.first
    end
    assert_equal [1, 3], json("report", "saves").values_at("files", "skipped_files")
    assert_includes execute(CORE, "diff", "saves/a.rrtrace", "saves", "--fail-over", "10").err, "saves has files that were skipped"
    File.delete(path("saves/a.rrtrace"))
    assert_match(/none of the files is a whole trace/, execute(CORE, "report", "saves").err)
  end

  def test_exports_hold_every_file_in_turn
    save("saves/a.rrtrace", queries: 1)
    save("saves/b.rrtrace", queries: 3)
    requests = perfetto(export("saves", "all.pftrace")).select { |slice| slice["name"].start_with?("GET") }
    assert_equal [["saves/a.rrtrace", 0, 15 * MS], ["saves/b.rrtrace", 15 * MS, 25 * MS]], requests.map { |slice| [slice["args"]["file"], *slice.values_at("start", "duration")] }
    assert_equal({"saves/a.rrtrace" => 15 * MS, "saves/b.rrtrace" => 25 * MS},
      pprof(export("saves", "all.pprof")).group_by { |sample| sample.labels["file"] }.transform_values { |samples| samples.sum(&:ns) })
    assert_refused 2, "is the trace itself", "export", "saves", "-o", "saves/b.rrtrace", "--format", "folded"
    assert_includes execute(CORE, "export", "saves", "-o", "all.folded", env: {"TMPDIR" => path("none")}).err, "TMPDIR says where"
  end

  def deploy
    2.times { |number| save("old/#{number}.rrtrace", queries: 2) }
    5.times { |number| save("new/#{number}.rrtrace", queries: 30, release: "/next", line: 6) }
  end

  def test_a_diff_of_folders_says_what_the_deploy_changed
    deploy
    out = text("diff", "old", "new")
    assert_match(/^ +2 +5 +20.0 ms +160 ms +\+700% +Orders#index$/, out)
    assert_match(/^Orders#index, on average:\n +\+140 ms +in 30 repeats of #{Regexp.escape(USERS)}, from _row.erb:6 \(2 before\)\n\n/o, out)
    assert_match(/^ +2 +30 +\+1400.0% +\+140 ms +\+140 ms +Order#user/, out)
    diff = json("diff", "old", "new")
    assert_equal [["repeated_query", 6, 10 * MS, 150 * MS]], diff["groups"].first["findings"].map { |finding| finding.values_at("kind", "line", "old_ns", "new_ns") }
    assert_equal [2, 5], diff.values_at("old", "new").map { |side| side["units"] }
    assert_match(/-140 ms +in 30 repeats.*\(2 now\)/, text("diff", "new", "old"))
  end

  def test_the_check_on_folders_goes_by_calls_for_each_unit
    deploy
    9.times { |number| save("busier/#{number}.rrtrace", queries: 2, group: "Orders#show") }
    assert_match(/gone +Orders#index\n.*new +Orders#show\n\nNo method changed.\n\nThe check passed/, text("diff", "old", "busier", "--fail-over", "1"))
    assert_includes execute(CORE, "diff", "old", "new", "--fail-over", "1").err, "Order#user went from 2 to 30 calls"
  end

  def test_each_line_of_a_dump_names_its_file_and_its_request
    save("saves/a.rrtrace", queries: 1)
    rows = dump("saves")
    assert_equal [["saves/a.rrtrace", "web-1", "app", nil]], rows.map { |row| row.values_at("file", "hostname", "revision", "service") }.uniq
    assert_equal({[nil, nil, false] => %w[state], ["GET /orders", "Orders#index", false] => %w[sample span call], ["GET /beside", "GET /beside", true] => %w[call span]},
      rows.group_by { |row| row.values_at("request", "request_group", "bystander") }.transform_values { |group| group.map { |row| row["kind"] }.uniq })
    assert_equal rows, dump("saves/a.rrtrace", "--with-file")
    refute_includes dump("saves/a.rrtrace").flat_map(&:keys), "file"
  end

  def test_a_dump_can_keep_to_some_kinds_and_to_the_line_of_a_stack
    save("t.rrtrace", queries: 1)
    query = dump("t.rrtrace", "--kind", "span,note", "--no-stacks").tap { |rows| assert_equal 3, rows.size }.find { |row| row["args"]["sql"] }
    assert_equal [{"name" => "row", "path" => "_row.erb", "line" => 4}, nil], query.values_at("source", "stack")
    assert_refused 2, "there is no kind \"spans\"", "dump", "t.rrtrace", "--kind", "gc,spans"
    assert_match(/^  gc +duration_ns phase reason major_by\n.*^  sample +weight_ns/m, text("dump", "--help"))
  end
end
