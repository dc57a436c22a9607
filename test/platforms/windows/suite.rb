# frozen_string_literal: true

# test/ext on a Windows Ruby, and the tests beside this file. `rake test:windows` runs it.
require_relative "../../test_helper"

# A test is skipped where its program needs what Windows lacks.
module UnderWine
  LACKING = {
    /\bfork\b|Process\.daemon|Process\._fork/ => "Windows has no fork",
    %r{/proc/} => "it reads /proc",
    /\btrap\b|Process\.kill/ => "it sends Unix signals",
    /setrlimit/ => "Windows has no rlimits",
    /Rrtrace\.listen/ => "attach and stacks need a Unix socket"
  }.freeze

  # By test, or by class.
  SKIPPED = {
    "ProcessesTest#test_ctrl_c_reaches_the_program_alone" => "it sends Unix signals",
    "SyscallsTest" => "system calls are not seen on Windows"
  }.freeze

  def before_setup
    super
    reason = SKIPPED["#{self.class}##{name}"] || SKIPPED[self.class.name]
    skip reason if reason
  end

  def write(name, content)
    LACKING.each { |pattern, reason| skip reason if name.end_with?(".rb") && content.b.match?(pattern) }
    super
  end

  def execute(*command, **options)
    skip "it builds a library for Linux" if %w[cc gcc].include?(command.first)
    super.tap { |result| %i[out err].each { |stream| result[stream] = with_unix_lines(result[stream]) } }
  end

  def with_unix_lines(text) = text.b.gsub("\r\n", "\n").force_encoding("UTF-8")

  # Under Wine, RubyGems takes most of a short program's time. The tests count on two libraries that it loads,
  # and the probes on its gems.
  def launch(*command, env: {}, **options)
    super(*command, env: "#{self.class} #{name}".match?(/probe|doctor/i) ? env : {"RUBYOPT" => "--disable-gems -rmonitor -rrbconfig"}.merge(env), **options)
  end
end

TestCase.prepend(UnderWine)
Dir["#{__dir__}/*_checks.rb", "#{TestCase::ROOT}/test/ext/**/*_test.rb"].each { |file| require file }
