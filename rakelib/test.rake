# frozen_string_literal: true

require_relative "support/build"

# These build the gem again or compile a whole library, so they must not be the last to start.
LONGEST_TESTS = "test/{install/*,platforms/*,lib/probes/standard_library}_test.rb"

# CI has 20 minutes on two cores. `rake ci:full` adds these, each of which builds rrtrace again or probes a large program.
SLOW_TESTS = %w[
  test/install/{checkout,server}_test.rb
  test/platforms/{arm64,portable}_test.rb
  test/lib/probes/{other_tools,standard_library}_test.rb
].freeze

# CI runs all of test/ext on the oldest and the newest Ruby, and on those between, what leans most on the VM.
VM_TESTS = %w[
  test/ext/{hangs,odd_objects,scenarios,vm_check}_test.rb
  test/ext/methods/*_test.rb
  test/ext/sources/{allocations,locks,probes,raises_and_targets,samples,threads,watches}_test.rb
].freeze
WITH_YJIT = %w[3.3 4.0].freeze

# Each file is a process of its own. TEST is a glob that narrows the files, and TESTOPTS goes to minitest.
def add_tests(globs, ruby: Rubies.current, yjit: false, except: [])
  files = Dir.glob(globs) - Dir.glob(except)
  files &= Dir[ENV["TEST"]] if ENV["TEST"]
  env = {"RRTRACE_TEST_RUBY" => ruby.path, "RRTRACE_TEST_YJIT" => ("1" if yjit)}
  files.each do |file|
    label = "#{file} (Ruby #{ruby.series}#{", YJIT" if yjit})"
    Jobs.add(label, RbConfig.ruby, "-Ilib", "-Itest", file, *ENV.fetch("TESTOPTS", "").shellsplit, env: env)
  end
end

desc "Run the Ruby tests (TEST=glob picks files)"
task(test: "test:jobs") { Jobs.run }

namespace :test do
  # A few tests reach for another Ruby. Picking files is for a quick turn, and leaves those builds as they are.
  task(jobs: ["compile", *("compile:rubies" unless ENV["TEST"])]) { add_tests([LONGEST_TESTS, "test/**/*_test.rb"]) }

  desc "Run test/ext on every Ruby, with and without YJIT"
  task(matrix: "matrix:jobs") { Jobs.run }

  task "ci:jobs" => %w[compile compile:rubies] do
    add_tests([LONGEST_TESTS, "test/**/*_test.rb"], except: SLOW_TESTS)
    Rubies.others.each do |ruby|
      add_tests((ruby == Rubies.others.last) ? "test/ext/**/*_test.rb" : VM_TESTS, ruby: ruby, yjit: WITH_YJIT.include?(ruby.series))
    end
  end

  task "matrix:jobs" => %w[compile compile:rubies] do
    Rubies.all.each do |ruby|
      add_tests("test/ext/**/*_test.rb", ruby: ruby)
      add_tests("test/ext/**/*_test.rb", ruby: ruby, yjit: true) if ruby.yjit?
    end
  end
end
