# frozen_string_literal: true

require_relative "../../support/probes_case"
require_relative "../../../setup/rubies"

# The oldest Ruby compiles from parse.y's nodes and the newest from Prism's.
class ProbedStandardLibraryTest < ProbesCase
  Rubies.all.values_at(0, -1).each do |ruby|
    define_method(:"test_every_file_keeps_its_frames_lines_and_nodes_on_#{ruby.series}") do
      env = (ruby == Rubies.current) ? {} : {"GEM_HOME" => nil, "GEM_PATH" => nil, "RUBY_YJIT_ENABLE" => "1"}
      result = succeed(launch(ruby.path, "-I", LIB, File.join(__dir__, "programs/standard_library.rb"), env: env).finish(600))
      files, methods = result.out.split.map { |word| Integer(word) }

      assert_equal "", result.err
      assert_operator files, :>, 500
      assert_operator methods, :>, 5000
    end
  end
end
