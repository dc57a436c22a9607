# frozen_string_literal: true

require "etc"
require "zlib"
require_relative "../test_helper"

# What the tests of installed copies share. `@place` holds the spawn options of the user under test.
module Installing
  MAKEFLAGS = "-j#{Etc.nprocessors}"
  BUILD_SECONDS = 600
  ZSTD_GEM = Gem::Specification.find_by_name("zstd-ruby")
  PROGRAM = "def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)\nputs fib(15)\n"

  def run_there(*command) = launch(*command, **@place).finish(BUILD_SECONDS)

  # What the gem ships, as it stands in the working tree, in a folder of its own.
  def copy_sources(name)
    files = Dir.chdir(TestCase::ROOT) { Gem::Specification.load("rrtrace.gemspec").files }
    (files + ["rrtrace.gemspec"]).each do |file|
      FileUtils.mkdir_p(File.dirname(path("#{name}/#{file}")))
      FileUtils.cp("#{TestCase::ROOT}/#{file}", path("#{name}/#{file}"), preserve: true)
    end
    path(name)
  end

  # A program that links its own zstd must not find ours.
  def assert_zstd_is_hidden(extension)
    refute_match(/ [A-Z] (ZSTD|FSE|HUF)_/, succeed(execute("nm", "--dynamic", extension)).out)
    refute_match(/libzstd/, succeed(execute("readelf", "--dynamic", extension)).out)
  end

  # Records a script and a command in `folder`, and reports on and exports both.
  def assert_main_job(folder, *rrtrace)
    File.write(File.join(folder, "my script.rb"), PROGRAM)
    {"script.rrtrace" => ["my script.rb"], "command.rrtrace" => ["--", "ruby", "my script.rb"]}.each do |trace, program|
      traced = succeed(run_there(*rrtrace, "-o", trace, *program))
      assert_equal ["610\n", ""], [traced.out, traced.err]
      report = JSON.parse(succeed(run_there(*rrtrace, "report", trace, "--json")).out)
      assert_equal 1973, report["methods"].find { |method| method["name"] == "Object#fib" }["calls"]
    end
    succeed(run_there(*rrtrace, "export", "script.rrtrace", "-o", "script.json"))
    assert_equal 1973, JSON.load_file(File.join(folder, "script.json"))["traceEvents"].count { |event| event["name"] == "Object#fib" }
  end
end
