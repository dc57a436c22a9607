# frozen_string_literal: true

require_relative "support/test_programs"

UNIT_TESTS = TestPrograms.new("asan", mains: "test/{core,visualizer}/**/*_test.c", flags: TestPrograms::SANITIZERS)
RACE_TESTS = TestPrograms.new("tsan", mains: "test/core/**/*_race_test.c", cc: "clang", flags: %w[-fsanitize=thread])

namespace :test do
  desc "Run the C tests under ASan and UBSan, and the racing ones under TSan too"
  task(unit: "unit:jobs") { Jobs.run }

  task("unit:jobs") { [UNIT_TESTS, RACE_TESTS].each(&:add_jobs) }
end
