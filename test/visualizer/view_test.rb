# frozen_string_literal: true

require_relative "../test_helper"
require_relative "support/screen"

# `rrtrace view`: as a PNG, and as a real window on each back end.
class ViewTest < TestCase
  include Screen

  SIZE = %w[--size 800x500].freeze
  VALIDATION = {
    "VK_INSTANCE_LAYERS" => "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES" => "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
  }.freeze

  # The trace is 100 ms of `early`, and then 100 ms of `late`, near enough.
  def setup
    undisturbed(-> { read("t.rrtrace", record) }) do |trace|
      early, late = trace.calls
      early["start_ns"] < 10e6 && trace.report["duration_ns"] < 230e6 && late["start_ns"] < 120e6
    end
  end

  def record
    api(<<~RUBY)
      def early = sleep(0.1)
      def 遅い = sleep(0.1)
      Rrtrace.trace(output: "t.rrtrace", events: %i[calls gc]) { early; 遅い }
    RUBY
  end

  def screenshot(*options)
    succeed(rrtrace("view", "t.rrtrace", "--screenshot", "shot.png", *SIZE, *options))
    picture("shot.png")
  end

  def open_window(renderer, *options, env: {})
    @viewer = launch(VIEWER, "view", "t.rrtrace", *SIZE, *(["--renderer", renderer] if renderer), *options, env: display.merge(VALIDATION, env))
    xdotool("mousemove", 1279, 799)
    window
  end

  def loaded?(library) = File.read("/proc/#{@viewer.pid}/maps").include?(library)

  def assert_closes_silently(window)
    press(window, "ctrl+q")
    result = succeed(@viewer.finish)
    assert_equal "", result.out + result.err
  end

  def test_a_screenshot_needs_no_display
    shot = screenshot
    assert_equal [800, 500], [shot.width, shot.height]
    assert_operator shot.own_code_in_row(FIRST_ROW - 7), :>, 400
    assert_operator screenshot("--theme", "light").at(400, 400).sum, :>, shot.at(400, 400).sum + 500
    assert_equal 0, screenshot("--find", "nothing has this name").own_code_in_row(FIRST_ROW - 7)
    assert_equal 800, screenshot("--from", "50ms", "--to", "0.0501", "--keys", "r").own_code_in_row(FIRST_ROW - 7)
  end

  def test_a_screenshot_that_fails_leaves_the_older_one
    screenshot
    assert_equal 0o666 & ~File.umask, File.stat(path("shot.png")).mode & 0o777
    before = [File.binread(path("shot.png")), Dir.children(dir).sort]
    result = execute("sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", VIEWER, "view", "t.rrtrace", "--screenshot", "shot.png", rlimit_fsize: 1000)
    assert_equal [1, "rrtrace: cannot write shot.png: File too large\n"], [result.code, result.err]
    assert before == [File.binread(path("shot.png")), Dir.children(dir).sort], "the folder changed"
  end

  def test_bad_input_gets_one_line_and_the_right_status
    write("text.rrtrace", "not a trace")
    {
      %w[] => [2, "needs FILE"],
      %w[t.rrtrace --renderer metal] => [2, "vulkan, sdl or browser"],
      %w[t.rrtrace --size 5] => [2, "WIDTHxHEIGHT"],
      %w[t.rrtrace --from soon] => [2, "needs a time"],
      %w[t.rrtrace --screenshot t.rrtrace] => [2, "would overwrite"],
      %w[missing.rrtrace] => [1, "No such file"],
      %w[text.rrtrace] => [1, "not an rrtrace file"],
      %w[t.rrtrace] => [1, "--screenshot OUT.png need none"],
      %w[t.rrtrace --screenshot no/such.png] => [1, "cannot write no/such.png"]
    }.each do |arguments, (code, words)|
      result = execute(VIEWER, "view", *arguments)
      assert_equal [code, 1], [result.code, result.err.lines.size], result.err
      assert_includes result.err, words
    end
  end

  def test_a_cut_file_is_shown_with_its_gap_and_a_warning
    File.truncate(path("t.rrtrace"), File.size(path("t.rrtrace")) - 5)
    assert_includes succeed(execute(VIEWER, "view", "t.rrtrace", "--screenshot", "shot.png", *SIZE)).err, "The end of the trace is missing"
    shot = picture("shot.png")
    assert (790...800).any? { |x| shot.at(x, 400).then { |red, green, _| red > 200 && green < 130 } }
  end

  def test_a_trace_with_no_events_takes_every_key
    File.truncate(path("t.rrtrace"), 56)
    assert_equal 0, screenshot("--find", "x", "--keys", "wsadz0lnNxetgc[]rm i?").own_code_in_row(FIRST_ROW)
  end

  def test_with_no_vulkan_driver_it_falls_back_or_names_the_package
    no_driver = {"VK_ICD_FILENAMES" => path("none.json"), "VK_DRIVER_FILES" => path("none.json")}
    result = execute(VIEWER, "view", "t.rrtrace", "--renderer", "vulkan", env: display.merge(no_driver))
    assert_equal 1, result.code
    assert_includes result.err, "mesa-vulkan-drivers"
    refute_includes succeed(execute("ldd", VIEWER)).out, "libvulkan"
    shown = open_window(nil, env: no_driver)
    picture_where(shown, "the calls") { |seen| seen.own_code_in_row(FIRST_ROW - 7) > 400 }
    assert_closes_silently(shown)
  end

  %w[vulkan sdl].each do |renderer|
    define_method("test_#{renderer}_shows_the_screenshots_picture_and_follows_the_user") do
      shown = open_window(renderer)
      expected = screenshot
      whole = picture_where(shown, "the screenshot's picture") { |seen| seen.greatest_difference(expected) <= 3 }
      assert_equal renderer == "vulkan", loaded?("VkLayer_khronos_validation")

      point(shown, 400, 400, "click", "--repeat", 3, "--delay", 1, 4)
      picture_where(shown, "the wheel to zoom in") { |seen| seen != whole }
      press(shown, "0")
      picture_where(shown, "the whole trace again") { |seen| seen == whole }
      point(shown, 700, 400, "mousedown", 1, "mousemove", "--window", shown, 300, 400, "mouseup", 1)
      picture_where(shown, "the drag to pan") { |seen| seen.own_code_in_row(FIRST_ROW - 7).between?(100, 400) }

      press(shown, "0")
      type(shown, "/early\r")
      window("Object#early$")
      press(shown, "Right")
      wait_until("the next sibling") { succeed(execute("xprop", "-id", shown, "-f", "_NET_WM_NAME", "8x", "_NET_WM_NAME", env: display)).out.end_with?("0xe3, 0x81, 0x84\n") }
      press(shown, "Escape", "Escape", "0")
      picture_where(shown, "all to be cleared") { |seen| seen == whole }
      point(shown, 100, FIRST_ROW)
      picture_where(shown, "a tooltip") { |seen| seen.at(125, FIRST_ROW + 60) != whole.at(125, FIRST_ROW + 60) }
      point(shown, 100, FIRST_ROW, "click", 1)
      window("Object#early$")

      press(shown, "ctrl+s")
      saved = wait_until("the saved file") { Dir.glob("rrtrace-*.rrtrace", base: dir).first }
      assert_closes_silently(shown)
      assert_includes succeed(execute(CORE, "dump", saved)).out, "Object#遅い"
    end

    define_method("test_#{renderer}_is_resized_minimised_scaled_and_dropped_on") do
      succeed(execute("xrdb", "-nocpp", "-merge", stdin: "Xft.dpi: 144\n", env: display))
      launch("openbox", env: display)
      wait_until("the window manager") { execute("xprop", "-root", "_NET_SUPPORTING_WM_CHECK", env: display).out.include?("window id") }
      shown = open_window(renderer)
      [[1000, 700], [3, 3], [640, 600]].each do |size|
        xdotool("windowsize", shown, *size)
        picture_where(shown, "#{size} at a scale of 1.5") { |seen| size == [3, 3] || (seen.to_a.take(2) == size && seen.own_code_in_row(FIRST_ROW * 3 / 2 - 10).between?(size[0] * 0.6, size[0] - 5)) }
      end
      xdotool("windowminimize", "--sync", shown)
      xdotool("windowactivate", "--sync", shown)
      picture_where(shown, "the picture to return") { |seen| seen.own_code_in_row(FIRST_ROW * 3 / 2 - 10) > 300 }

      FileUtils.cp(path("t.rrtrace"), path("an other.rrtrace"))
      drop(shown, "an other.rrtrace")
      assert_equal shown, window("^rrtrace - an other.rrtrace")
      assert_closes_silently(shown)
    end

    define_method("test_#{renderer}_sleeps_when_idle") do
      open_window(renderer)
      wait_until("half a second with no wake-up") do
        before = File.read("/proc/#{@viewer.pid}/status").scan(/ctxt_switches.*/)
        sleep 0.5
        before == File.read("/proc/#{@viewer.pid}/status").scan(/ctxt_switches.*/) && File.read("/proc/#{@viewer.pid}/stat").match?(/\) S /)
      end
      assert running?(@viewer.pid)
    end
  end
end
