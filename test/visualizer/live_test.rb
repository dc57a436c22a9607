# frozen_string_literal: true

require_relative "../test_helper"
require_relative "support/live"

# A program traced into a live window.
class LiveTest < TestCase
  include Live

  def lanes(picture) = picture.bytes.byteslice(picture.width * 3 * 80, picture.width * 3 * 22)

  %w[vulkan sdl].each do |renderer|
    define_method("test_#{renderer}_follows_pauses_and_outlives_the_program") do
      program = start(TICKING, "--renderer", renderer)
      shown = window("\\(live\\)$")
      xdotool("windowsize", shown, 800, 400)
      picture_where(shown, "calls") { |seen| (FIRST_ROW..FIRST_ROW + 60).step(6).any? { |y| seen.own_code_in_row(y) > 20 } }
      press(shown, "space")
      window("\\(paused\\)$")
      paused = wait_until("the ruler to stand still") do # the title can change before the last frame is shown
        before = lanes(grab(shown))
        sleep 0.3
        before if before == lanes(grab(shown))
      end
      press(shown, "l")
      picture_where(shown, "the ruler to move again") { |seen| lanes(seen) != paused }

      ticks = Integer(finish(program).out)
      window("program.rb$")
      saved = report(save_and_close(shown))
      assert_equal [ticks, 0], [calls(saved, "Object#tick"), saved["dropped"]]
    end
  end

  def test_closing_the_window_leaves_the_program_running
    program = start(TICKING)
    shown = window
    pid = pid_of(shown)
    press(shown, "ctrl+q")
    wait_until("the window to end") { !running?(pid) }
    assert program.waiter.alive?
    assert_equal ["", []], [finish(program).err, saved_traces]
  end

  def test_a_file_dropped_on_a_live_window_gets_a_window_of_its_own
    api('Rrtrace.trace(output: "old.rrtrace") { Rrtrace.mark("old") }')
    program = start(TICKING)
    live = window
    drop(live, "old.rrtrace")
    refute_equal live, window("old.rrtrace$")
    assert_equal [live], windows("\\(live\\)$")
    finish(program)
  end

  def test_the_file_is_finished_even_if_the_display_goes_away
    program = start(TICKING, "-o", "t.rrtrace", "--live")
    window
    close_display
    ticks = Integer(finish(program).out)
    assert_equal ticks, calls(report("t.rrtrace"), "Object#tick")
  end

  def test_an_existing_file_is_replaced_only_by_a_trace
    before = trace("def older = nil\n100_000.times { older }").bytes
    command = launch(RUBY, EXE, "--live", "-o", "t.rrtrace", "--", "sh", "-c", "until [ -e stop ]; do sleep 0.02; done; false", env: display)
    pid = pid_of(window("\\(live\\)$"))
    write("stop", "")
    assert_equal 1, command.finish.code
    wait_until("the window to end") { !running?(pid) }
    assert_match(/started no Ruby.*left as it was/, command.err)
    assert before == read("t.rrtrace").bytes, "the trace changed"

    succeed(start("def newer = nil\nnewer", "--live", "-o", "t.rrtrace").finish)
    saved = report(save_and_close(window("program.rb$")))
    assert_equal [nil, 1], [calls(saved, "Object#older"), calls(saved, "Object#newer")]
  end

  def test_past_the_disk_cap_the_oldest_part_goes
    program = start(<<~RUBY, env: {"RRTRACE_DISK_CAP" => "1"})
      def first = nil
      def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)
      def last = nil
      first
      fib(28)
      last
    RUBY
    succeed(program.finish)
    shown = window("program.rb$")
    scratch = scratch_file(pid_of(shown))
    assert_operator scratch.size, :>, 2 << 20
    wait_until("the scratch file to shrink to its cap") { scratch_file(pid_of(shown)).blocks * 512 < 1.3 * (1 << 20) }
    saved = report(save_and_close(shown))
    assert_equal [nil, 1, 0], [calls(saved, "Object#first"), calls(saved, "Object#last"), saved["dropped"]]
  end

  def test_with_a_display_that_does_not_answer_it_says_so_and_records_to_a_file
    # Not the number of a server that has ended: another test's may take it.
    dead = {"DISPLAY" => path("no-display"), "XDG_RUNTIME_DIR" => dir}
    result = succeed(rrtrace(write("program.rb", "def once = nil\nonce"), env: dead))
    assert_includes result.err, "cannot open the display #{dead["DISPLAY"]}"
    assert_equal 1, calls(report(Dir.glob("*.rrtrace", base: dir).fetch(0)), "Object#once")
  end
end
