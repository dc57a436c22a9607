# frozen_string_literal: true

require_relative "support/test_programs"

FUZZERS = TestPrograms.new("fuzz", mains: "test/fuzz/*_fuzz.c", cc: "clang",
  flags: [*TestPrograms::SANITIZERS, "-fsanitize=fuzzer-no-link"], link_flags: %w[-fsanitize=fuzzer])

task "fuzz:jobs"
