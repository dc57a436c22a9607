# frozen_string_literal: true

require "etc"
require_relative "../../../setup/rubies"

# The built gem, installed for the Windows Ruby and used through the command that RubyGems makes.
class WindowsGemChecks < TestCase
  def test_the_built_gem_installs_and_traces
    succeed(execute(RbConfig.ruby, "#{RbConfig::CONFIG["bindir"]}/gem", "build", "rrtrace.gemspec", "--output", path("rrtrace.gem"), chdir: ROOT))
    FileUtils.cp(Gem::Specification.find_by_name("zstd-ruby").cache_file, dir)
    env = {"RRTRACE_TARGET_RUBY" => File.join(Rubies::CACHE, "windows"), "MAKEFLAGS" => "-j#{Etc.nprocessors}", "PKG_CONFIG" => "false",
           "RRTRACE_CFLAGS" => "-O0 -g0", "GEM_HOME" => path("gems"), "GEM_PATH" => path("gems"), "RUBYOPT" => nil, "BUNDLER_SETUP" => nil}
    succeed(launch(RbConfig.ruby, "#{__dir__}/cross_gem.rb", "install", "--local", "--no-document", "rrtrace.gem", env:).finish(900))

    installed = ->(*arguments) { succeed(execute(RUBY, "gems/bin/rrtrace", *arguments, env: {"GEM_HOME" => "Z:#{path("gems")}", "RUBYOPT" => nil})) }
    assert_equal ["610\n", ""], installed.call("-o", "t.rrtrace", write("fib.rb", WindowsChecks::FIB)).then { |result| [result.out, result.err] }
    assert_match(/^1,973 .*Object#fib/, installed.call("report", "t.rrtrace").out)
    assert_match(/yes +browser window/, installed.call("doctor").out)
  end
end
