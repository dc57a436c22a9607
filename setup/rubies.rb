# frozen_string_literal: true

require "fileutils"
require "rbconfig"

# The Rubies that the tests and benchmarks run on: the one in use, and conda-forge's builds of the others.
module Rubies
  CACHE = File.join(Dir.home, ".cache/rrtrace")
  OTHER_VERSIONS = %w[3.2.2 3.3.6 3.4.8 4.0.6].freeze

  Ruby = Struct.new(:version, :path) do
    def series = version[/\A\d+\.\d+/]

    def bin = File.dirname(path)

    def installed? = File.executable?(path)

    # A whole environment, for `unsetenv_others`: outside this project's bundle, and with this Ruby first on the path.
    def env
      abort "Ruby #{version} is not installed: run bin/setup." unless installed?
      base = defined?(Bundler) ? Bundler.unbundled_env : ENV.to_h
      base = base.except("GEM_HOME", "GEM_PATH") unless equal?(Rubies.current)
      base.except("RUBYOPT", "RUBYLIB", "RUBY_YJIT_ENABLE").merge("PATH" => "#{bin}:#{ENV["PATH"]}")
    end

    def evaluate(code, *flags) = IO.popen([env, path, *flags, "-e", code, {unsetenv_others: true, err: File::NULL}], &:read)

    def yjit? = evaluate("print RubyVM::YJIT.enabled?", "--yjit") == "true"

    # conda-forge's RbConfig names a toolchain that does not come with it, so those names lead to the system's.
    def provide_compiler
      prefix = evaluate("print RbConfig::CONFIG['CC']").delete_suffix("cc")
      {"cc" => "gcc", "c++" => "g++", "cpp" => "cpp", "ar" => "ar"}.each do |name, tool|
        wrapper = File.join(bin, prefix + name)
        File.write(wrapper, "#!/bin/sh\nexec #{tool} \"$@\"\n", perm: 0o755) unless File.exist?(wrapper)
      end
    end
  end

  def self.current = @current ||= Ruby.new(RUBY_VERSION, RbConfig.ruby)

  # One build of the extension serves a series, so the series in use is not there a second time.
  def self.others
    OTHER_VERSIONS.map { |version| Ruby.new(version, File.join(CACHE, "rubies", version, "bin/ruby")) }
      .reject { |ruby| ruby.series == current.series }
  end

  def self.all = [current, *others]

  def self.find(series)
    all.find { |ruby| [ruby.series, ruby.version].include?(series) } ||
      abort("There is no Ruby #{series} here; choose from #{all.map(&:series).join(", ")}.")
  end

  def self.install
    others.each do |ruby|
      unless ruby.installed?
        puts "==> Installing Ruby #{ruby.version} from conda-forge into #{File.dirname(ruby.bin)}"
        FileUtils.rm_rf(File.dirname(ruby.bin))
        system("micromamba", "create", "-q", "-y", "-p", File.dirname(ruby.bin), "-c", "conda-forge", "ruby=#{ruby.version}", exception: true)
      end
      ruby.provide_compiler
    end
  end
end

Rubies.install if $PROGRAM_NAME == __FILE__
