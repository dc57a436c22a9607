# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../../setup/rubies"

# No Ruby installs the headers of its VM. Datadog publishes those of every release that changed them.
class VmHeadersTest < TestCase
  SOURCES = File.join(Gem::Specification.find_by_name("datadog-ruby_core_source").gem_dir, "lib/datadog/ruby_core_source")

  Rubies.all.each do |ruby|
    define_method(:"test_the_layouts_are_those_of_#{ruby.series}") do
      public_headers = ruby.evaluate("puts RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')").lines(chomp: true)
      releases = Dir["#{SOURCES}/ruby-#{ruby.series}.*-p[0-9]*"]
      refute_empty releases
      releases.each do |private_headers|
        succeed(execute("gcc", "-fsyntax-only", *[*public_headers, private_headers].flat_map { |folder| ["-isystem", folder] },
          "-I#{ROOT}/core", "-I#{ROOT}/ext/rrtrace", "#{__dir__}/headers.c"))
      end
    end
  end
end
