# frozen_string_literal: true

require "fileutils"
require "open3"
require "pathname"
require "shellwords"
require_relative "../../ext/build_settings"
require_relative "../../setup/rubies"
require_relative "jobs"

# Development builds, which go through the Makefiles that the gem's own extconf.rb files write.
module Build
  # A warning stops a developer's build, and never a user's.
  CFLAGS = "-Werror #{ENV["RRTRACE_CFLAGS"]}".strip
  CCACHE = "/usr/lib/ccache"
  INPUTS = "{core,ext,visualizer}/**/*"

  ENV["RRTRACE_CFLAGS"] = CFLAGS
  ENV["MAKEFLAGS"] ||= "-s -j#{Jobs::WIDTH}"
  ENV["PATH"] = "#{CCACHE}:#{ENV["PATH"]}" if File.directory?(CCACHE)
  ENV["CCACHE_NOHASHDIR"] = "1" # so that checkouts share objects

  class << self
    # Leaves an unchanged file alone, so that what depends on it is not built again.
    def write(path, content)
      FileUtils.mkdir_p(File.dirname(path))
      File.write(path, content) unless File.exist?(path) && File.read(path) == content
      path
    end

    # A file that changes whenever the Makefiles must be written again: they list the sources, and hold the
    # flags and the libraries that were found.
    def settings
      @settings ||= write("tmp/build-settings", [
        CFLAGS, ENV["CC"], Dir.pwd, installed_libraries, Dir["#{INPUTS}.c"], Dir["#{INPUTS}.rb"].map { |script| File.read(script) }
      ].join("\n"))
    end

    def extension_dir(ruby) = "tmp/#{RUBY_PLATFORM}/rrtrace/#{ruby.version}"

    def extension_lib(ruby) = "lib/rrtrace/native/#{ruby.series}"

    def programs_dir = "tmp/#{RUBY_PLATFORM}/programs"

    # What rake-compiler does, for any Ruby and with no gem.
    def extension(ruby = Rubies.current)
      dir = extension_dir(ruby)
      configure(dir, "ext/rrtrace/extconf.rb", ruby)
      make(dir, ruby: ruby)
      make(dir, "install", "sitearchdir=../../../../#{extension_lib(ruby)}", "target_prefix=", ruby: ruby)
    end

    def programs
      configure(programs_dir, "ext/programs/extconf.rb", Rubies.current)
      make(programs_dir, "install", "LIBEXEC=root/libexec")
    end

    def make(dir, *arguments, ruby: Rubies.current) = run(ruby, dir, "make", *arguments)

    # The compiler's arguments for each source of a configured build, by the source's path from the root.
    def compile_flags(dir)
      commands, = Open3.capture2("make", "-n", "-B", "V=1", chdir: dir)
      commands.each_line.filter_map do |line|
        next unless (source = line[%r{ -c root/(\S+\.c)\b}, 1])
        [source, line.shellsplit.join("\0").gsub(/-(isystem|include)\0/, '-\1').split("\0").grep(/\A-(I|D|U|std=|isystem|include)/)]
      end.to_h
    end

    private

    def configure(dir, extconf, ruby)
      return if FileUtils.uptodate?("#{dir}/Makefile", [settings])
      FileUtils.mkdir_p(dir)
      # mkmf does not quote the script's folder, and the checkout's own path may have a space in it.
      run(ruby, dir, ruby.path, Pathname(extconf).relative_path_from(dir).to_s)
      FileUtils.touch("#{dir}/Makefile")
    end

    def installed_libraries = Dir["/usr/{,local/}{lib,lib/*,share}/pkgconfig/*.pc"]

    def run(ruby, dir, *command)
      env = ruby.env.merge(ENV.slice("RRTRACE_CFLAGS", "MAKEFLAGS", "CCACHE_NOHASHDIR"))
      system(env, *command, chdir: dir, unsetenv_others: true) || abort("`#{command.shelljoin}` failed in #{dir}")
    end
  end
end
