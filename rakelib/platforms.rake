# frozen_string_literal: true

require_relative "support/test_programs"

ARM64 = File.join(Rubies::CACHE, "arm64")

# Other machines, as far as this one can stand in for them. test/platforms has the checks that trace a program.
ARM64_TESTS = TestPrograms.new("aarch64", cc: "aarch64-linux-gnu-gcc", link_flags: ["-L#{ARM64}/usr/lib/aarch64-linux-gnu"],
  runner: ["qemu-aarch64", "-L", ARM64])
# It has the unit tests' flags, so ccache already holds every object that it does not change.
PORTABLE_TESTS = TestPrograms.new("portable", mains: "test/core/platform/platform_test.c", flags: [*TestPrograms::SANITIZERS, "-DRR_PORTABLE"])

task("test:unit:jobs") { PORTABLE_TESTS.add_jobs }

desc "Run the core's C tests for arm64, under qemu"
task("test:arm64" => "test:arm64:jobs") { Jobs.run }

task("test:arm64:jobs") { ARM64_TESTS.add_jobs }

MUSL = File.join(Rubies::CACHE, "musl")
WINDOWS = File.join(Rubies::CACHE, "windows")

# The build goes into a copy of the tree, since it has the same file names as that for this machine's Ruby.
def build_in_copy(copy, env, *ruby)
  # mkmf's ".time" files say which folders it has made already.
  FileUtils.rm_rf(Dir["#{copy}/*", "#{copy}/build/*/.*.time"] - ["#{copy}/build"])
  `git ls-files -z --cached --others --exclude-standard`.split("\0").select { |file| File.file?(file) }.each do |file|
    FileUtils.mkdir_p(File.dirname("#{copy}/#{file}"))
    FileUtils.cp(file, "#{copy}/#{file}", preserve: true)
  end
  # zstd's source is found among this Ruby's gems, and the native window's libraries not at all.
  env = env.merge(ENV.slice("MAKEFLAGS"), "GEM_PATH" => Gem.path.join(":"), "PKG_CONFIG" => "false")
  {"rrtrace" => "sitearchdir=../../lib", "programs" => "LIBEXEC=../../libexec"}.each do |part, destination|
    options = {chdir: FileUtils.mkdir_p("#{copy}/build/#{part}").first, unsetenv_others: true, exception: true}
    system(env, *ruby, "../../ext/#{part}/extconf.rb", **options) unless uptodate?("#{options[:chdir]}/Makefile", [Build.settings])
    system(env, "make", "install", destination, **options)
  end
end

desc "Run test/ext on a Ruby built against musl, as Alpine's is; the first run builds that Ruby"
task "test:musl" do
  sh "setup/musl-ruby"
  ruby = Rubies::Ruby.new(RUBY_VERSION, "#{MUSL}/bin/ruby")
  build_in_copy("tmp/musl", ruby.env.merge("RRTRACE_CFLAGS" => "#{Build::CFLAGS} -isystem #{MUSL}/include -L#{MUSL}/lib"), ruby.path)
  Dir.chdir("tmp/musl") do
    add_tests(%w[test/ext/**/*_test.rb test/lib/syscalls/strace_test.rb], ruby: ruby)
    Jobs.run
  end
end

desc "Cross-compile for a MinGW Ruby into tmp/windows; the first run builds that Ruby"
task "compile:windows" do
  sh "setup/windows-ruby"
  env = Rubies.current.env.merge("RRTRACE_CFLAGS" => Build::CFLAGS, "RRTRACE_TARGET_RUBY" => WINDOWS)
  build_in_copy("tmp/windows", env, RbConfig.ruby, "-r#{__dir__}/support/target_ruby")
end

desc "Run test/ext and test/platforms/windows under Wine"
task "test:windows" => %w[compile compile:windows] do
  Dir.chdir("tmp/windows") do
    sh "test/platforms/windows/with_wine", RbConfig.ruby, "-Itest", "test/platforms/windows/suite.rb", *ENV.fetch("TESTOPTS", "").shellsplit
  end
end
