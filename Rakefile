# frozen_string_literal: true

# The tasks are in rakelib/; `rake -T` lists them.
require "bundler/gem_tasks"
require_relative "rakelib/support/jobs"

# Jobs start in the order given. The linters' are many and short, so they come last and keep every core busy to the end.
desc "Compile, test and lint"
task default: %w[compile test:jobs test:unit:jobs lint:jobs] do
  Jobs.run
end

desc "The default task, test/ext on each Ruby and the fuzzers: all that CI runs"
task ci: %w[compile test:jobs test:rubies:jobs test:unit:jobs fuzz:jobs lint:jobs] do
  Jobs.run
end
