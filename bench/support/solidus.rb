# frozen_string_literal: true

require "digest"

module Bench
  # Installs the gems of bench/solidus/Gemfile.lock and makes the shop's database, when they are first asked for.
  module Solidus
    APP = File.join(ROOT, "bench/solidus")
    HOME = File.join(Rubies::CACHE, "solidus")
    BUNDLE = {"BUNDLE_GEMFILE" => "#{APP}/Gemfile", "BUNDLE_PATH" => "#{HOME}/gems", "BUNDLE_FROZEN" => "1"}.freeze

    class << self
      def ruby = @ruby ||= Rubies.find("4.0")

      # The environment in which `require "bundler/setup"` finds the gems.
      def gems
        @gems ||= BUNDLE.tap { install unless system(ruby.env.merge(BUNDLE), "bundle", "check", :unsetenv_others => true, %i[out err] => File::NULL) }
      end

      def database
        sources = %w[Gemfile.lock config/seeds.rb].map { |name| File.read("#{APP}/#{name}") }
        File.join(HOME, "shop-#{Digest::SHA256.hexdigest(sources.join)[0, 12]}.sqlite3").tap { |file| seed(file) unless File.exist?(file) }
      end

      # The application opens this copy, in the folder that commands run in.
      def copy_database = FileUtils.cp(database, Bench.path("shop.sqlite3"))

      private

      def install
        warn "Installing Solidus, puma and the profilers into #{HOME}"
        install_sassc
        Bench.command("bundle", "install", on: ruby, env: BUNDLE).call
      end

      # sassc would compile its own libsass for minutes, and no request uses it, so it gets the system's.
      def install_sassc
        library = Dir["/usr/lib/*/libsass.so.1"].first or abort "libsass is not installed: run bin/setup."
        version = File.read("#{APP}/Gemfile.lock")[/^    sassc \((.*)\)/, 1]
        home = "#{HOME}/gems/ruby/#{ruby.series}.0"
        Bench.command("gem", "install", "--no-document", "--ignore-dependencies", "--install-dir", home, "sassc:#{version}", on: ruby, env: {"MAKE" => "true"}).call
        FileUtils.ln_sf(library, "#{home}/gems/sassc-#{version}/lib/sassc/libsass.so")
      end

      def seed(file)
        env = gems
        warn "Making the shop's database, #{file}"
        Dir.mktmpdir("seeding", HOME) do |dir|
          Bench.command(ruby.path, "#{APP}/config/seeds.rb", on: ruby, env:, chdir: dir).call
          File.rename("#{dir}/shop.sqlite3", file)
        end
      end
    end
  end
end
