# frozen_string_literal: true

require_relative "../test_helper"
require_relative "support/screen"

# `rrtrace view DIR`, on what the production mode saved.
class FolderTest < TestCase
  include Screen

  SIZE = %w[--size 1000x600].freeze
  FIRST_UNIT = [400, 260].freeze

  def setup
    write("app/report.rb", <<~RUBY)
      def nap(seconds) = sleep(seconds)
    RUBY
    api(<<~RUBY)
      Rrtrace.always_on(only: "app/**/*", slower_than: 0, dir: "traces")
      require "./app/report"
      Rrtrace.capture(name: "import") { nap(0.2) }
    RUBY
    write("traces/notes.txt", "no trace")
  end

  def test_a_screenshot_names_the_files_that_it_skips_and_overwrites_no_trace
    2.times do
      result = succeed(rrtrace("view", "traces", "--screenshot", "traces/list.png", *SIZE))
      assert_match(%r{skipped: traces/notes.txt}, result.err)
    end
    assert picture("traces/list.png").own_code?(1, FIRST_UNIT.last), "the first row is not the chosen one"

    saved = Dir.glob("traces/*.rrtrace", base: dir).first
    result = rrtrace("view", "traces", "--screenshot", saved)
    assert_equal [2, true], [result.code, result.err.include?("would overwrite")]
    result = rrtrace("view", "traces/notes.txt", "traces/list.png", "--screenshot", "none.png")
    assert_equal [1, "rrtrace: none of the 2 files is a trace\n"], [result.code, result.err]
  end

  %w[vulkan sdl].each do |renderer|
    define_method("test_#{renderer}_opens_a_unit_at_a_click_measures_with_shift_and_goes_back") do
      saved = Dir.glob("traces/*.rrtrace", base: dir).first
      succeed(rrtrace("view", saved, "--screenshot", "unit.png", *SIZE))
      expected = picture("unit.png")
      viewer = launch(VIEWER, "view", "traces", "--renderer", renderer, *SIZE, env: display)
      shown = window("^rrtrace - traces$")
      picture_where(shown, "the list") { |seen| seen.own_code?(1, FIRST_UNIT.last) }
      point(shown, *FIRST_UNIT, "click", 1)
      window(File.basename(saved))
      point(shown, 5, 595)
      picture_where(shown, "the unit") { |seen| seen.greatest_difference(expected) <= 3 }

      point(shown, 200, 500, "windowfocus", "--sync", shown, "keydown", "shift", "mousedown", 1, "mousemove", "--window", shown, 400, 500, "mouseup", 1, "keyup", "shift")
      picture_where(shown, "the table of the range") { |seen| seen.at(3, 560) != expected.at(3, 560) }
      press(shown, "Escape", "Escape")
      window("^rrtrace - traces$")
      press(shown, "ctrl+q")
      assert_equal "", succeed(viewer.finish).err
    end
  end
end
