# frozen_string_literal: true

require_relative "../test_helper"
require_relative "support/live"

# A live trace outlasts a driver that fails or hangs, and a display that goes away.
class WindowFailuresTest < TestCase
  include Live

  DEVICE_LOST = -4
  OUT_OF_DATE = -1_000_001_004
  TIMED_OUT = 2
  SMALL_CAP = {"RRTRACE_DISK_CAP" => "1"}.freeze

  # Writes a few MiB of trace once the test makes the file `go`.
  BURST = <<~RUBY
    def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)
    sleep 0.01 until File.exist?("go")
    fib(28)
  RUBY

  def failing_vulkan
    real = succeed(execute("cc", "-print-file-name=libvulkan.so.1")).out.chomp
    succeed(execute("cc", "-shared", "-fPIC", File.join(__dir__, "support/failing_vulkan.c"), "-o", "libvulkan.so.1"))
    {"LD_LIBRARY_PATH" => dir, "REAL_VULKAN" => real}
  end

  def plant(function, result) = File.rename(write("planted", result.to_s), path(function))

  def viewer = wait_until("the window's process") { viewers.first }

  def wait_for_calls(shown) = picture_where(shown, "calls") { |seen| (FIRST_ROW..FIRST_ROW + 60).step(6).any? { |y| seen.own_code_in_row(y) > 20 } }

  def assert_cap_holds(program)
    write("go", "")
    succeed(program.finish)
    pid = viewer
    assert_operator scratch_file(pid).size, :>, 2 << 20
    wait_until("the scratch file to shrink to its cap") { scratch_file(pid).blocks * 512 < 1.3 * (1 << 20) }
  end

  # The block takes the window away.
  def assert_saved_and_said(program)
    pid = viewer
    yield
    wait_until("the window to end") { !running?(pid) }
    assert_match(/\Arrtrace: the window was lost.* is saved as rrtrace-DATE-TIME\.rrtrace.*\n\z/, finish(program).err)
    assert_equal 1, saved_traces.size
    assert_operator calls(report(saved_traces.first), "Object#tick"), :>, 0
  end

  # Weston, which logs every request. After `idle` seconds it shows nothing, and so asks for no more pictures.
  # It runs on the X server because its headless back end has no keyboard, which makes SDL 2.26 crash.
  def wayland(idle: 0)
    write("weston.ini", "[shell]\nlocking=false\nstartup-animation=none\n")
    @weston = launch("weston", "--backend=x11-backend.so", "--use-pixman", "--socket=wayland", "--config=#{path("weston.ini")}", "--idle-time=#{idle}",
      "--width=640", "--height=400", env: display.merge("WAYLAND_DEBUG" => "server"))
    wait_until("weston") { File.socket?(path("wayland")) }
    glfw = File.join(Dir.home, ".cache/rrtrace/glfw-wayland/usr/lib/*")
    {"XDG_RUNTIME_DIR" => dir, "WAYLAND_DISPLAY" => "wayland", "LD_LIBRARY_PATH" => Dir[glfw].join(":")}
  end

  def wait_for_wayland_title(ending) = wait_until("the title #{ending}") { @weston.err.match?(/set_title\(".*#{Regexp.escape(ending)}"/) }

  def before_teardown
    Process.kill(:KILL, @weston.pid) if @weston&.waiter&.alive?
    super
  end

  {
    a_lost_device: ["vkQueueSubmit", DEVICE_LOST],
    a_swapchain_that_cannot_be_made: ["vkCreateSwapchainKHR", -3],
    a_swapchain_that_is_always_out_of_date: ["vkAcquireNextImageKHR", OUT_OF_DATE]
  }.each do |fault, (function, result)|
    define_method("test_after_#{fault}_sdl_takes_over_with_the_whole_trace") do
      program = start(TICKING, "--renderer", "vulkan", env: failing_vulkan)
      first = window("\\(live\\)$")
      plant(function, result)
      execute("xdotool", "windowsize", first, "500", "300", env: display)
      wait_for_calls(wait_until("another window in the first one's place") { (windows("\\(live\\)$") - [first]).first })
      result = finish(program)
      saved = report(save_and_close(window("program.rb$")))
      assert_equal [Integer(result.out), 0, ""], [calls(saved, "Object#tick"), saved["dropped"], result.err]
    end
  end

  def test_when_sdl_fails_too_the_trace_is_saved
    program = start(TICKING, "--renderer", "vulkan", env: failing_vulkan.merge("SDL_VIDEODRIVER" => "none"))
    wait_for_calls(window)
    assert_saved_and_said(program) { plant("vkQueueSubmit", DEVICE_LOST) }
  end

  def test_a_saved_trace_that_nothing_can_draw_gets_both_causes
    trace("nil")
    plant("vkQueuePresentKHR", DEVICE_LOST)
    result = execute(VIEWER, "view", "t.rrtrace", "--renderer", "vulkan", env: display.merge(failing_vulkan, "SDL_VIDEODRIVER" => "none"))
    assert_equal 1, result.code
    assert_match(/Vulkan cannot draw \(VkResult -4\), and SDL2 cannot open/, result.err)
  end

  def test_a_window_that_gets_no_image_still_takes_keys
    plant("vkAcquireNextImageKHR", TIMED_OUT)
    finish(start("def tick = nil\n3.times { tick }", "--renderer", "vulkan", env: failing_vulkan))
    assert_equal 3, calls(report(save_and_close(window("program.rb$"))), "Object#tick")
  end

  def test_the_disk_cap_holds_while_the_driver_blocks
    plant("vkQueuePresentKHR", "")
    program = start(BURST, "--renderer", "vulkan", env: failing_vulkan.merge(SMALL_CAP))
    wait_until("present to block") { File.exist?(path("blocked")) }
    assert_cap_holds(program)
  ensure
    File.delete(path("vkQueuePresentKHR"))
  end

  def test_a_hidden_window_on_wayland_keeps_its_cap_and_does_not_block
    desktop = wayland(idle: 1)
    launch("weston-simple-shm", env: desktop) # draws for as long as it is asked to
    program = start(BURST, "--renderer", "vulkan", env: SMALL_CAP, on: desktop)
    wait_for_wayland_title("program.rb (live)")
    wait_until("weston to sleep") do
      frames = @weston.err.scan(".frame(").size
      sleep 1
      frames == @weston.err.scan(".frame(").size
    end
    assert_cap_holds(program)
    wait_for_wayland_title("program.rb")
  end

  %w[vulkan sdl].each do |renderer|
    define_method("test_#{renderer}_saves_the_trace_when_the_x_server_goes") do
      program = start(TICKING, "--renderer", renderer)
      wait_for_calls(window)
      assert_saved_and_said(program) { close_display }
    end

    define_method("test_#{renderer}_saves_the_trace_when_the_compositor_goes") do
      program = start(TICKING, "--renderer", renderer, on: wayland)
      wait_for_wayland_title("program.rb (live)")
      pid = viewer
      2.times { scratch_file(pid).size.then { |size| wait_until("more events") { scratch_file(pid).size > size } } }
      assert_saved_and_said(program) { Process.kill(:KILL, @weston.pid) }
    end
  end

  def test_the_program_says_so_if_that_save_fails
    FileUtils.mkdir(path("gone"))
    program = launch(RUBY, EXE, write("program.rb", "Dir.chdir(__dir__)\n#{TICKING}"), env: display, chdir: path("gone"))
    pid = pid_of(window)
    Dir.rmdir(path("gone"))
    wait_for_calls(window)
    close_display
    wait_until("the window to end") { !running?(pid) }
    assert_includes finish(program).err, "the trace could not be saved"
  end
end
