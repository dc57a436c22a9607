# frozen_string_literal: true

# These need no window, server, outside reader or other Ruby. Together with the C tests they must take less than two
# minutes on two cores.
QUICK_TESTS = %w[
  test/ext/{scenarios,why}_test.rb
  test/ext/{bindings,methods}/*_test.rb
  test/ext/sources/{probes,samples,spans,threads,units}_test.rb
  test/core/{analysis,trace,why}/*_test.rb
  test/core/cli/{diff,report}_test.rb
  test/lib/{api,cli/citizen,notifications/sql,probes/loading,rack/rack}_test.rb
  test/docs/manual_test.rb
].freeze

desc "Compile, and run the tests that suit the edit loop, in under two minutes"
task quick: :compile do
  add_tests(QUICK_TESTS)
  UNIT_TESTS.add_jobs
  Jobs.run
end
