# frozen_string_literal: true

require_relative "../../test_helper"

class LoadsTest < TestCase
  def loads(trace) = trace.outline { |row| row["kind"] == "load" && row["name"].start_with?(dir) }.join.gsub("#{dir}/", "")

  def test_each_way_of_loading_is_a_span_named_by_its_file
    {"first/shared.rb" => "require_relative '../deep/nested'", "second/shared.rb" => "raise", "deep/nested.rb" => "Kernel.require 'a b/é.x'",
     "second/a b/é.x.rb" => "", "second/lazy.rb" => "Lazy = 1", "second/task.rake" => "", "here.rb" => "", "broken.rb" => "raise 'no'"}
      .each { |name, text| write(name, text) }
    trace = trace(<<~RUBY, "--events", "loads")
      require "pathname"
      $LOAD_PATH.unshift("first", Pathname("second"))
      2.times { require "shared" }
      autoload :Lazy, "lazy"
      Lazy
      load "task.rake"
      2.times { Kernel.load("here.rb", true) }
      require Pathname("./here.rb")
      File.write("first/late.rb", "")
      require "late"
      begin; require "absent"; rescue LoadError; end
      begin; require_relative "broken"; rescue RuntimeError; end
      require "ripper.so"
    RUBY
    assert_equal <<~OUTLINE, loads(trace)
      first/shared.rb
        deep/nested.rb
          second/a b/é.x.rb
      second/lazy.rb
      second/task.rake
      here.rb
      here.rb
      here.rb
      first/late.rb
      broken.rb
    OUTLINE
    assert_match(%r{\A/.*/ripper\.so\z}, trace.of("load").last["name"])
    assert_empty trace.calls
  end

  def test_a_linked_folder_is_resolved_again_when_ruby_does_that
    %w[old new].product(%w[one two three]) { |release, name| write("#{release}/#{name}.rb", "puts __FILE__") }
    File.symlink("old", path("current"))
    trace = trace(<<~RUBY, "--events", "loads")
      $LOAD_PATH << File.absolute_path("current")
      require "one"
      File.symlink("new", "next")
      File.rename("next", "current")
      require "two"
      $LOAD_PATH << "other"
      require "three"
    RUBY
    assert_equal trace.result.out.gsub("#{dir}/", ""), loads(trace)
    assert_match(%r{old/one.*new/three}m, loads(trace))
  end

  def test_a_report_gives_each_file_and_gem_its_own_time
    write("gems/slow-1.0/lib/slow.rb", "sleep 0.1")
    write("outer.rb", "Rrtrace.span('between') { require_relative 'gems/slow-1.0/lib/slow' }")
    trace = trace("require_relative 'outer'", "--events", "loads")
    inner, outer = trace.of("load").map { |row| row["duration_ns"] }
    by_file, by_gem = [[], %w[--by gem]].map { |flags| JSON.parse(succeed(execute(CORE, "report", trace.file, "--json", "--sort", "total", *flags)).out)["loads"] }
    assert_equal [[path("outer.rb"), outer, outer - inner], [path("gems/slow-1.0/lib/slow.rb"), inner, inner]], by_file.map { |row| row.values_at("name", "total_ns", "self_ns") }
    assert_equal [["(application)", outer - inner], ["slow", inner]], by_gem.map { |row| row.values_at("name", "self_ns") }
    assert_match(%r{loading the file\n.*slow/lib/slow.rb\n}m, succeed(execute(CORE, "report", trace.file)).out)
  end

  def test_the_spans_are_the_features_that_ruby_loaded
    trace = trace(<<~RUBY, "--events", "loads")
      before = $LOADED_FEATURES.dup
      %w[monitor socket.so socket set optparse shellwords enumerator].each { |name| require name }
      puts ($LOADED_FEATURES - before).grep_v(%r{/enc/})
    RUBY
    assert_equal trace.result.out.lines(chomp: true), trace.of("load").map { |row| row["name"] }
  end

  def test_the_program_behaves_as_it_does_untraced
    write("lib/inner.rb", "puts caller")
    trace = trace(<<~'RUBY', "--events", "loads")
      def failure = begin; yield; rescue Exception => error; p error.class, error.to_s.lines.first, error.backtrace; end
      asked = Object.new
      def asked.to_path = "#{__dir__}/lib/inner".tap { puts "asked" }
      p require_relative(asked), require_relative("lib/inner"), load("lib/inner.rb")
      [nil, "", "a\0b", "\xff", "absent", "~nobody-at-all/x", "a".encode("UTF-16LE"), "lib"].each do |name|
        failure { require name }
        failure { require_relative name }
        failure { load name }
      end
      failure { load }
      failure { eval("require_relative 'x'") }
      p method(:require_relative).source_location, method(:load).owner
    RUBY
    assert_equal succeed(ruby("program.rb")).out, trace.result.out
    assert_equal "lib/inner.rb\n" * 2, loads(trace)
  end
end
