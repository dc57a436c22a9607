# frozen_string_literal: true

# The tasks are in rakelib/; `rake -T` lists them.
require "bundler/gem_tasks"
require_relative "rakelib/support/jobs"

desc "Compile, test and lint"
task default: %w[compile lint:jobs test:jobs test:unit:jobs] do
  Jobs.run
end

desc "The default task, the matrix of Rubies and the fuzzers: all that CI runs"
task ci: %w[compile lint:jobs test:jobs test:unit:jobs test:matrix:jobs fuzz:jobs] do
  Jobs.run
end
