# frozen_string_literal: true

# The tasks are in rakelib/; `rake -T` lists them.
require "bundler/gem_tasks"
require_relative "rakelib/support/jobs"

# Jobs start in the order given. The linters' are many and short, so they come last and keep every core busy to the end.
desc "Compile, test and lint"
task default: %w[compile test:jobs test:unit:jobs lint:jobs] do
  Jobs.run
end

desc "What CI runs: all but the slowest checks, in under 20 minutes"
task ci: %w[compile test:ci:jobs test:unit:jobs fuzz:jobs lint:jobs] do
  Jobs.run
end

desc "Every check that needs no other Ruby built from source; run it before a release"
task "ci:full" => %w[compile test:jobs test:matrix:jobs test:unit:jobs test:arm64:jobs fuzz:jobs lint:jobs] do
  Jobs.run
end
