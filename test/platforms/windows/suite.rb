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

  # Ruby ends its lines as Windows does.
  def execute(...) = super.tap { |result| %i[out err].each { |stream| result[stream] = result[stream].b.gsub("\r\n", "\n").force_encoding("UTF-8") } }
end

TestCase.prepend(UnderWine)
Dir["#{__dir__}/*_checks.rb", "#{TestCase::ROOT}/test/ext/**/*_test.rb"].each { |file| require file }
