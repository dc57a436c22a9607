# frozen_string_literal: true

require_relative "../../programs"

module Rrtrace
  module CLI
    module Doctor
      # The commands that get what a machine lacks.
      module Remedies
        INSTALLERS = {"apt-get" => "sudo apt-get install", "dnf" => "sudo dnf install", "apk" => "apk add", "brew" => "brew install"}.freeze

        # RubyInstaller's MSYS2 has a set of packages for each C runtime.
        MSYS2 = {build: "gcc zlib zstd", vulkan: "vulkan-loader",
                 window: "pkgconf glfw SDL2 freetype fontconfig harfbuzz libpng vulkan-headers vulkan-loader vulkan-volk"}.freeze
        MSYS2_PREFIX = {"x64-mingw32" => "mingw-w64-x86_64", "aarch64-mingw-ucrt" => "mingw-w64-clang-aarch64"}.fetch(RUBY_PLATFORM, "mingw-w64-ucrt-x86_64")

        PACKAGES = {
          build: {
            "apt-get" => "gcc libc6-dev make ruby-dev zlib1g-dev",
            "dnf" => "gcc make redhat-rpm-config ruby-devel zlib-devel",
            "apk" => "build-base zlib-dev"
          },
          vulkan: {
            "apt-get" => "libvulkan1 mesa-vulkan-drivers",
            "dnf" => "vulkan-loader mesa-vulkan-drivers",
            "brew" => "vulkan-loader molten-vk"
          },
          window: {
            "apt-get" => "pkg-config libglfw3-dev libsdl2-dev libfreetype-dev libfontconfig-dev libharfbuzz-dev libpng-dev " \
              "libvulkan-dev libvulkan-volk-dev fonts-lato",
            "dnf" => "pkgconf-pkg-config glfw-devel SDL2-devel freetype-devel fontconfig-devel harfbuzz-devel libpng-devel " \
              "vulkan-loader-devel vulkan-volk-devel lato-fonts",
            "brew" => "pkgconf glfw sdl2 freetype fontconfig harfbuzz libpng vulkan-headers vulkan-loader vulkan-volk molten-vk"
          }
        }.freeze

        class << self
          def commands(remedy)
            bundled = ENV.key?("BUNDLE_GEMFILE")
            return [bundled ? "bundle add prism" : "gem install prism"] if remedy == :prism

            lines = installs(remedy)
            return ["rrtrace view FILE --renderer browser"] if lines.empty? && remedy != :build

            lines << "#{bundled ? "bundle" : "gem"} pristine rrtrace" if %i[build window].include?(remedy)
            lines
          end

          private

          def installs(remedy)
            return ["ridk exec pacman -S --needed #{MSYS2.fetch(remedy).gsub(/\S+/) { |name| "#{MSYS2_PREFIX}-#{name}" }}"] if Programs::WINDOWS

            packages = PACKAGES.fetch(remedy)
            managers.filter_map { |manager| "#{INSTALLERS[manager]} #{packages[manager]}" if packages.key?(manager) }
          end

          # The one that is here, or else all, for the user to translate.
          def managers
            found = INSTALLERS.keys.find { |name| Trace.command?(name) }
            found ? [found] : INSTALLERS.keys
          end
        end
      end
    end
  end
end
