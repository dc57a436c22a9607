# frozen_string_literal: true

require_relative "support/test_programs"

ARM64 = File.join(Rubies::CACHE, "arm64")

# Other machines, as far as this one can stand in for them. test/platforms has the checks that trace a program.
# The portable build has the unit tests' flags, so ccache already holds every object that it does not change.
OTHER_PLATFORMS = [
  TestPrograms.new("aarch64", cc: "aarch64-linux-gnu-gcc", link_flags: ["-L#{ARM64}/usr/lib/aarch64-linux-gnu"],
    runner: ["qemu-aarch64", "-L", ARM64]),
  TestPrograms.new("portable", mains: "test/core/platform/platform_test.c", flags: [*TestPrograms::SANITIZERS, "-DRR_PORTABLE"])
].freeze

task("test:unit:jobs") { OTHER_PLATFORMS.each(&:add_jobs) }
