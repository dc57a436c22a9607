# frozen_string_literal: true

require "open3"
require "shellwords"

# Finds what the window is built from, or names the Debian packages that would supply the rest.
class WindowLibraries
  LINKED = {
    "glfw3" => "libglfw3-dev",
    "sdl2" => "libsdl2-dev",
    "freetype2" => "libfreetype-dev",
    "fontconfig" => "libfontconfig-dev",
    "harfbuzz" => "libharfbuzz-dev",
    "libpng" => "libpng-dev"
  }.freeze

  # volk loads Vulkan at run time, so that the window also starts where there is none.
  HEADERS_ONLY = {"vulkan" => "libvulkan-dev"}.freeze

  # On Windows, SDL2 asks to be the main function of a program that has no console.
  SDL_AS_MAIN = %w[-Dmain=SDL_main -lmingw32 -lSDL2main -mwindows].freeze

  def initialize(compiler)
    @compiler = compiler
  end

  def missing
    @missing ||= [
      *("pkg-config" unless pkg_config("--version")),
      *LINKED.merge(HEADERS_ONLY).reject { |name, _| pkg_config("--exists", name) }.values,
      *("libvulkan-volk-dev" unless volk?)
    ]
  end

  # As system headers, so that their warnings are not ours.
  def flags = (pkg_config("--cflags", *LINKED.keys, *HEADERS_ONLY.keys) - SDL_AS_MAIN).map { |flag| flag.sub(/\A-I/, "-isystem") }

  def libraries = pkg_config("--libs", *LINKED.keys) - SDL_AS_MAIN

  private

  def pkg_config(*arguments) = output(ENV.fetch("PKG_CONFIG", "pkg-config"), *arguments)&.shellsplit

  # It has no pkg-config file.
  def volk?
    output(*@compiler.shellsplit, *pkg_config("--cflags", "vulkan"), "-E", "-x", "c", "-", stdin_data: "#include <volk.c>\n")
  end

  def output(*command, **options)
    out, _, status = Open3.capture3(*command, **options)
    out if status.success?
  rescue SystemCallError
    nil
  end
end
