# frozen_string_literal: true

require_relative "support/test_programs"

# Clang's pointer-overflow check objects to NULL + 0, which is the end of every empty RR_ARRAY.
FUZZERS = TestPrograms.new("fuzz", mains: "test/fuzz/*_fuzz.c", cc: "clang",
  flags: [*TestPrograms::SANITIZERS, "-fno-sanitize=pointer-overflow", "-fsanitize=fuzzer-no-link", "-Dexit=fuzzed_exit"],
  link_flags: %w[-fsanitize=fuzzer])

desc "Fuzz the file reader, the commands, the window, its server and the drain for FUZZ_SECONDS each (TEST=glob picks fuzzers)"
task(fuzz: "fuzz:jobs") { Jobs.run }

# The corpus stays in tmp/fuzz/, so each run goes on from the last. An input that fails is saved there too.
task "fuzz:jobs" do
  seconds = Integer(ENV.fetch("FUZZ_SECONDS", 5))
  FUZZERS.add_jobs(time_limit: seconds + Jobs::TIME_LIMIT) do |program|
    FileUtils.mkdir_p("#{program}.corpus")
    %W[#{program}.corpus -artifact_prefix=#{program}- -max_total_time=#{seconds} -seed=#{ENV.fetch("SEED", 1)}
      -max_len=4096 -len_control=0 -timeout=60 -rss_limit_mb=2500 -verbosity=0 -close_fd_mask=3]
  end
end
