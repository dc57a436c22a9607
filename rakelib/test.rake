# frozen_string_literal: true

require_relative "support/build"

# These build the gem again or compile a whole library, so they must not be the last to start.
LONGEST_TESTS = "test/{install/*,platforms/*,lib/probes/standard_library}_test.rb"

WITH_YJIT = %w[3.3 4.0].freeze

# Each file is a process of its own. TEST is a glob that narrows the files, and TESTOPTS goes to minitest.
def add_tests(globs, ruby: Rubies.current, yjit: false)
  files = Dir.glob(globs)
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

  # The whole matrix would take CI past 20 minutes.
  task "rubies:jobs" => %w[compile compile:rubies] do
    Rubies.all.each { |ruby| add_tests("test/ext/**/*_test.rb", ruby: ruby, yjit: WITH_YJIT.include?(ruby.series)) }
  end

  task "matrix:jobs" => %w[compile compile:rubies] do
    Rubies.all.each do |ruby|
      add_tests("test/ext/**/*_test.rb", ruby: ruby)
      add_tests("test/ext/**/*_test.rb", ruby: ruby, yjit: true) if ruby.yjit?
    end
  end
end
