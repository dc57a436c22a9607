# frozen_string_literal: true

# A display of the test's own, with Vulkan on lavapipe, and the tools to drive a window on it.
module Screen
  VIEWER = File.join(TestCase::ROOT, "libexec/rrtrace")

  # Rows of pixels, each [red, green, blue].
  Picture = Struct.new(:width, :height, :bytes) do
    def self.parse(ppm)
      header = ppm.b.match(/\AP6\s(\d+) (\d+)\s255\s/)
      new(Integer(header[1]), Integer(header[2]), header.post_match)
    end

    def at(x, y) = bytes.unpack("C3", offset: (y * width + x) * 3)

    # Whether the pixel has the amber of the user's own code.
    def own_code?(x, y) = at(x, y).then { |red, green, blue| red > 160 && green.between?(110, 190) && blue < 100 }

    def own_code_in_row(y) = (0...width).count { |x| own_code?(x, y) }

    def greatest_difference(other) = bytes.each_byte.zip(other.bytes.each_byte).map { |a, b| (a - b).abs }.max

    def inspect = "#<picture #{width}x#{height} #{bytes.hash}>"
  end

  # The middle of the first lane's first row, at a scale of 1.
  FIRST_ROW = 137

  def display
    @display ||= begin
      @xvfb = launch("Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset")
      {"DISPLAY" => ":#{wait_until("Xvfb") { @xvfb.out[/\A(\d+)\n/, 1] }}", "XDG_RUNTIME_DIR" => dir}
    end
  end

  # A window whose display has gone ends by itself, even one that was detached from the test.
  def close_display
    Process.kill(:TERM, @xvfb.pid) if @xvfb&.waiter&.alive?
    @xvfb&.finish
  end

  # The live windows' processes, which are detached from the test but start in its folder.
  def viewers
    Dir.children("/proc").grep(/\A\d+\z/).map(&:to_i).select do |pid|
      File.readlink("/proc/#{pid}/exe") == File.realpath(VIEWER) && File.readlink("/proc/#{pid}/cwd") == dir
    rescue SystemCallError
      false
    end
  end

  # A live window saves its trace into the test's folder as it goes, so that must be over before the folder is removed.
  def before_teardown
    close_display
    write("stop", "")
    wait_until("the windows to end") { viewers.empty? }
    super
  ensure
    viewers.each { |pid| Process.kill(:KILL, pid) }
  end

  def xdotool(*words) = succeed(execute("xdotool", *words.map(&:to_s), env: display)).out.chomp

  def windows(title = "^rrtrace") = execute("xdotool", "search", "--onlyvisible", "--name", title, env: display).out.split

  def window(title = "^rrtrace - ") = wait_until("a window called #{title}") { windows(title).first }

  def pid_of(window) = Integer(xdotool("getwindowpid", window))

  # GLFW takes a second press of a key within the same millisecond for an echo of the first.
  def press(window, *keys) = xdotool("windowfocus", "--sync", window, "key", "--delay", 12, *keys)

  def type(window, text) = xdotool("windowfocus", "--sync", window, "type", "--delay", 12, text)

  def point(window, x, y, *words) = xdotool("mousemove", "--window", window, x, y, *words)

  def grab(window) = Picture.parse(succeed(execute("import", "-silent", "-window", window, "-depth", "8", "ppm:-", env: display)).out)

  def picture(png) = Picture.parse(succeed(execute("convert", png, "-depth", "8", "ppm:-")).out)

  def picture_where(window, what) = wait_until(what) { grab(window).then { |seen| seen if yield(seen) } }

  def drop(window, file)
    succeed(execute("cc", File.join(__dir__, "drop_file.c"), "-o", "drop_file", "-lX11"))
    succeed(execute("./drop_file", window, path(file).gsub(" ", "%20"), env: display))
  end

  def running?(pid)
    !File.read("/proc/#{pid}/stat").match?(/\) Z /)
  rescue Errno::ENOENT, Errno::ESRCH
    false
  end
end
