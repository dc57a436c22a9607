# frozen_string_literal: true

require_relative "build"

# Builds C tests and fuzzers, one program for each source, against the core compiled with the same flags.
# Another platform is another instance:
#
#   TestPrograms.new("aarch64", cc: "aarch64-linux-gnu-gcc", flags: %w[-static], runner: %w[qemu-aarch64]).add_jobs
#
# A source that needs more than the core says so in comments of its own:
#
#   /* sources: visualizer/timeline/?*.c !visualizer/timeline/unwanted.c */
#   /* packages: freetype2 */
class TestPrograms
  UNIT = "test/core/**/*_test.c"
  SANITIZERS = %w[-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer].freeze
  ENVIRONMENT = {"ASAN_OPTIONS" => "hard_rss_limit_mb=3000", "UBSAN_OPTIONS" => "print_stacktrace=1"}.freeze

  attr_reader :dir, :mains

  def initialize(name, mains: UNIT, cc: "gcc", flags: [], link_flags: [], runner: [])
    @name = name
    @dir = "tmp/#{name}"
    @mains = Dir[mains]
    @compiler = [cc, *BuildSettings.flags, "-O1", "-Iroot/test", "-Iroot/visualizer", *flags].shelljoin
    @link_flags = link_flags
    @runner = runner
  end

  def program(main) = File.join(dir, target(main))

  def configure
    Build.write("#{dir}/Makefile", makefile)
    Dir.chdir(dir) { BuildSettings.link_root }
  end

  def build(sources = mains)
    configure
    Build.make(dir, *sources.map { |main| target(main) })
  end

  # The block gives a program's arguments.
  def add_jobs(**options)
    chosen = ENV["TEST"] ? mains & Dir[ENV["TEST"]] : mains
    build(chosen) if chosen.any?
    chosen.each do |main|
      arguments = block_given? ? yield(program(main)) : []
      Jobs.add("#{main} (#{@name})", *@runner, program(main), *arguments, env: ENVIRONMENT, **options)
    end
  end

  private

  def target(main) = main.delete_prefix("test/").delete_suffix(".c").tr("/", "-")

  def declared(main, what) = File.read(main).scan(%r{^/\* #{what}: (.*) \*/$}).join(" ").split

  def extra_sources(main)
    unwanted, wanted = declared(main, "sources").partition { |glob| glob.start_with?("!") }
    BuildSettings.sources(*wanted) - BuildSettings.sources(*unwanted.map { |glob| glob.delete_prefix("!") })
  end

  def pkg_config(option, packages)
    packages.empty? ? "" : IO.popen(["pkg-config", option, *packages], &:read).strip.gsub(/(?<!\S)-I/, "-isystem")
  end

  def objects(sources) = sources.map { |source| BuildSettings.object(source) }.join(" ")

  # The core is an archive, so that a program holds only what it uses.
  def makefile
    library = BuildSettings.core_sources + BuildSettings.sources("test/support/*.c")
    own = (mains + mains.flat_map { |main| extra_sources(main) }).uniq - library
    includes = pkg_config("--cflags", mains.flat_map { |main| declared(main, "packages") }.uniq)
    <<~MAKE
      all: #{mains.map { |main| target(main) }.join(" ")}
      core.a: #{objects(library)}
      \t@rm -f $@ && ar rcs $@ $^
      #{mains.map { |main| link_rule(main) }.join}
      #{BuildSettings.object_rules(library, @compiler)}
      #{BuildSettings.object_rules(own, "#{@compiler} #{includes}")}
    MAKE
  end

  def link_rule(main) = <<~MAKE
    #{target(main)}: #{objects([main, *extra_sources(main)])} core.a
    \t@#{@compiler} #{@link_flags.shelljoin} -o $@ $^ #{pkg_config("--libs", declared(main, "packages"))} -lzstd #{BuildSettings.libraries.shelljoin}
  MAKE
end
