# frozen_string_literal: true

require "test_helper"

# The debugging questions in real ActiveRecord and ActionView.
class DebugRailsTest < TestCase
  WORKLOAD = File.read(File.join(ROOT, "bench/workloads/activerecord_n_plus_one.rb"))
  SQL = "ActiveRecord::ConnectionAdapters::SQLite3::DatabaseStatements#internal_exec_query"

  def answer(word, *arguments) = succeed(execute(CORE, word, "t.rrtrace", *arguments)).out

  def line_of(text) = WORKLOAD.lines.index { |line| line.include?(text) } + 1

  def test_a_target_finds_the_n_plus_one_and_defines_finds_the_association
    trace(WORKLOAD, "--target", SQL, "--events", "defines", env: BUNDLE.merge("ROUNDS" => "3"))
    assert_match(/\A\S+ calls of #{SQL}\n +300  Post#byline  program.rb:#{line_of("def byline")}\n/o, answer("callers", SQL))
    assert_match(/\A +1  Post::GeneratedAssociationMethods#author\n +defined at activerecord.*\n +from program.rb:#{line_of("belongs_to")} /,
      answer("defines", "Post#author"))
  end

  def test_a_trace_of_all_calls_finds_the_n_plus_one
    trace(WORKLOAD, "--events", "calls", env: BUNDLE.merge("ROUNDS" => "3"))
    assert_match(/\A.*\n +300  Post#byline /, answer("callers", "internal_exec_query"))
  end

  def test_a_watch_names_the_line_of_a_template
    write("views/posts/show.html.erb", "<h1>\n<% @title = 'Hello' %>\n<% if @title.empty? %><% @title = 'never' %><% end %>\n<%= render 'posts/more' %>\n")
    write("views/posts/_more.html.erb", "<p>\n\n<% 2.times do |n| %><% @title += n.to_s %><% end %>")
    found = trace(<<~RUBY, "--watch", "@title", env: BUNDLE)
      require "uri"
      require "action_view"
      view = ActionView::Base.with_empty_template_cache.with_view_paths(["views"], {title: "given"})
      view.render(template: "posts/show")
    RUBY
    assert_equal ['"given"', '"Hello"', '"Hello0"', '"Hello01"'], found.of("assign").map { |row| row["value"] }
    assert_equal %w[show.html.erb:2 _more.html.erb:3 _more.html.erb:3], found.of("assign").drop(1).map { |row| "#{File.basename(row["path"])}:#{row["line"]}" }
    assert_includes found.of("assign").last["callers"], "#{path("views/posts/show.html.erb")}:4"
  end
end
