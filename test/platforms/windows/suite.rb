# frozen_string_literal: true

# test/ext on a Windows Ruby, and the tests beside this file. `rake test:windows` runs it.
require_relative "../../test_helper"

# A test is skipped where its program needs what Windows lacks.
module UnderWine
  LACKING = {
    /\bfork\b|Process\.daemon|Process\._fork/ => "Windows has no fork",
    %r{/proc/|Settle\.} => "it reads /proc",
    /\btrap\b|Process\.kill/ => "it sends Unix signals",
    /CLOCK_\w+_CPUTIME_ID/ => "its program reads a CPU clock that Ruby lacks on Windows",
    %r{/bin/sh} => "it runs a Unix shell",
    /File\.symlink/ => "Wine makes no symbolic links",
    /setrlimit/ => "Windows has no rlimits",
    /Rrtrace\.listen/ => "attach and stacks need a Unix socket"
  }.freeze

  # By test, or by class.
  SKIPPED = {
    "ProcessesTest#test_ctrl_c_reaches_the_program_alone" => "it sends Unix signals",
    "NamesTest#test_names_stay_right_under_gc_stress_and_compaction" => "the VM's GC crashes: see docs/limits.md",
    "FlightTest#test_the_queue_of_saves_is_bounded" => "it holds a save up with a full Unix pipe",
    "HangsTest#test_a_save_has_the_stack_of_each_thread_and_how_long_it_has_waited" => "Ruby 3.1 tells a wait's length only on Linux",
    **["SyscallsTest", "WhyTest", "PlantedCausesTest", "FlightTest#test_a_span_outlives_system_calls_that_fill_the_ring_with_no_ruby_in_between"]
      .to_h { |name| [name, "system calls are not seen on Windows"] }
  }.freeze

  def before_setup
    super
    reason = SKIPPED["#{self.class}##{name}"] || SKIPPED[self.class.name]
    skip reason if reason
  end

  def skip_if_lacking(program) = LACKING.each { |pattern, reason| skip reason if program.b.match?(pattern) }

  def write(name, content)
    skip_if_lacking(content) if name.end_with?(".rb")
    super
  end

  def execute(*command, **options)
    skip "it builds a library for Linux" if %w[cc gcc].include?(command.first)
    command.grep(%r{/scenarios/.*\.rb\z}).each { |file| skip_if_lacking(File.read(file)) }
    super.tap { |result| %i[out err].each { |stream| result[stream] = as_on_linux(result[stream]) } }
  end

  # Wine's drive Z is this machine's root.
  def as_on_linux(text) = text.b.gsub("\r\n", "\n").gsub("Z:/", "/").force_encoding("UTF-8")

  # Under Wine, RubyGems takes most of a short program's time. The tests count on two libraries that it loads,
  # and some on its being there before tracing starts.
  def launch(*command, env: {}, **options)
    command = [command.first, *command.drop(1).map { |word| (word == TestCase::RUBY) ? "ruby" : word }] # Wine cannot run that script
    super(*command, env: "#{self.class} #{name}".match?(/probe|doctor|loads|locks|hangs|names|nesting|definition|idle|gem/i) ? env : {"RUBYOPT" => "--disable-gems -rmonitor -rrbconfig"}.merge(env), **options)
  end
end

TestCase.prepend(UnderWine)
Dir["#{__dir__}/*_checks.rb", "#{TestCase::ROOT}/test/ext/**/*_test.rb"].each { |file| require file }
