# frozen_string_literal: true

require_relative "support/test_programs"

# Other machines, as far as this one can stand in for them. test/platforms has the checks that trace a program.
OTHER_PLATFORMS = [
  TestPrograms.new("aarch64", cc: "aarch64-linux-gnu-gcc", runner: %w[qemu-aarch64 -L /usr/aarch64-linux-gnu]),
  TestPrograms.new("portable", mains: "test/core/platform/platform_test.c", flags: %w[-DRR_PORTABLE])
].freeze

task("test:unit:jobs") { OTHER_PLATFORMS.each(&:add_jobs) }
