# frozen_string_literal: true

require_relative "screen"

# A program that is traced into a live window.
module Live
  include Screen

  # Runs until the test makes the file `stop`, then prints how often it called `tick`.
  TICKING = <<~RUBY
    def tick = sleep(0.01)
    ticks = 0
    until File.exist?("stop")
      tick
      ticks += 1
    end
    puts ticks
  RUBY

  def start(source, *flags, env: {}, on: display) = launch(TestCase::RUBY, TestCase::EXE, *flags, write("program.rb", source), env: on.merge(env))

  def finish(program)
    write("stop", "")
    succeed(program.finish)
  end

  def report(name) = JSON.parse(succeed(execute(TestCase::CORE, "report", name, "--json")).out)

  def calls(report, method) = report["methods"].find { |row| row["name"] == method }&.fetch("calls")

  def saved_traces = Dir.glob("rrtrace-*.rrtrace", base: dir)

  def save_and_close(shown)
    pid = pid_of(shown)
    press(shown, "ctrl+s", "ctrl+q")
    wait_until("the window to end") { !running?(pid) }
    saved_traces.fetch(0)
  end

  def scratch_file(pid) = File.stat(Dir["/proc/#{pid}/fd/*"].find { |fd| scratch?(fd) })

  private

  def scratch?(fd)
    File.readlink(fd).match?(%r{/rrtrace-\h+ \(deleted\)\z})
  rescue Errno::ENOENT
    false
  end
end
