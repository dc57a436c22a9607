# frozen_string_literal: true

require_relative "support/build"

C_FILES = Dir["{bench,core,ext,test,visualizer}/**/*.{c,h}"].freeze

# clang-tidy sees each source with the flags that its own build gives it.
def tidy_builds
  [UNIT_TESTS, FUZZERS].each(&:configure)
  [Build.programs_dir, Build.extension_dir(Rubies.current), UNIT_TESTS.dir, FUZZERS.dir].map { |dir| [dir, Build.compile_flags(dir)] }
end

# For sources that a test or a benchmark builds for itself.
def tidy_default_flags(source)
  return %w[--target=x86_64-w64-mingw32 -isystem/usr/x86_64-w64-mingw32/include -std=gnu11 -D_GNU_SOURCE -Iroot/core] + BuildSettings::POSIX_FOR_WINDOWS if source.include?("platform/windows/")

  headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { |dir| "-isystem#{dir}" }
  sources = Gem::Specification.find_by_name("datadog-ruby_core_source").gem_dir
  vm_headers = "-idirafter#{sources}/lib/datadog/ruby_core_source/ruby-#{Rubies.current.series}.0-p0"
  %w[-std=gnu11 -D_GNU_SOURCE -Iroot/core -Iroot/ext/rrtrace -Iroot/visualizer] + headers + [vm_headers]
end

linters = {
  standard: -> { Jobs.add("standard", "standardrb", "--no-fix") },
  steep: -> { Jobs.add("steep", "steep", "check", "--jobs=1") },
  layers: -> { Jobs.add("layers", RbConfig.ruby, "rakelib/support/layers.rb") },
  workflow: -> { Jobs.add("actionlint", "#{Rubies::CACHE}/actionlint/bin/actionlint", *Dir[".github/workflows/*.yml"]) },
  format: -> { Jobs.add("clang-format", "clang-format", "--dry-run", "-Werror", *C_FILES) },
  tidy: lambda do
    Rake::Task[:compile].invoke
    builds = tidy_builds
    sources = C_FILES.grep(/\.c\z/)
    sources &= Dir[ENV["FILES"]] if ENV["FILES"]
    sources.each do |source|
      dir, flags = builds.find { |_, known| known.key?(source) }
      arguments = ["--quiet", File.expand_path(source), "--", *(dir ? flags[source] : tidy_default_flags(source))]
      Jobs.add("clang-tidy #{source}", "clang-tidy", *arguments, chdir: dir || Build.programs_dir, quiet: true)
    end
  end
}

desc "Run standard, Steep, the check on includes, actionlint, clang-format and clang-tidy"
task(lint: "lint:jobs") { Jobs.run }

task("lint:jobs") { linters.each_value(&:call) }

linters.each do |name, add_jobs|
  desc "Run this linter alone#{" (FILES=glob picks sources)" if name == :tidy}"
  task (name == :standard) ? name : "lint:#{name}" do
    add_jobs.call
    Jobs.run
  end
end

desc "Lay out all Ruby and C code"
task :format do
  sh "clang-format", "-i", *C_FILES, verbose: false
  sh "standardrb", "--fix"
end
