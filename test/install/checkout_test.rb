# frozen_string_literal: true

require_relative "installing"

# The build that bin/demo and the Rake tasks make inside a checkout.
class CheckoutTest < TestCase
  include Installing

  def test_the_extension_builds_in_a_folder_with_a_space_in_its_name
    checkout = copy_sources("my checkout")
    FileUtils.cp_r(%W[#{ROOT}/rakelib #{ROOT}/setup], checkout)
    @place = {env: {"RRTRACE_CFLAGS" => "-O0 -g0 -Wno-error"}, chdir: checkout}
    succeed(run_there(RUBY, "-r./rakelib/support/build", "-e", "Build.extension"))

    assert_equal "true", succeed(run_there(RUBY, "-r./lib/rrtrace", "-e", "print Rrtrace.start(mode: :flight)")).out
  end
end
