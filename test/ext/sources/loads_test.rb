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
