# frozen_string_literal: true

module Bench
  # What only the benchmarks need, built or installed for a Ruby when it is first asked for.
  module Equipment
    GEMS = %w[activejob activerecord puma railties ruby-prof sqlite3 stackprof vernier].freeze
    RAILS = /\A(active|railties)/

    class << self
      # The folder that holds baselines.so.
      def baselines(ruby)
        once(:baselines, ruby) do
          dir = File.join(ROOT, "tmp/baselines", ruby.version)
          FileUtils.mkdir_p(dir)
          # mkmf does not quote the script's folder, and the checkout's own path may have a space in it.
          Bench.command(ruby.path, "../../../bench/support/baselines/extconf.rb", on: ruby, chdir: dir).call
          Bench.command("make", on: ruby, chdir: dir).call
          dir
        end
      end

      # The environment in which a Ruby finds the gems. The one in use has the bundle, which lacks vernier.
      def gems(ruby)
        return {"BUNDLE_GEMFILE" => File.join(ROOT, "Gemfile"), "RUBYOPT" => "-rbundler/setup"} if ruby == Rubies.current
        once(:gems, ruby) do
          home = File.join(Rubies::CACHE, "gems", ruby.version)
          missing = GEMS.reject { |name| Dir.glob("specifications/#{name}-[0-9]*.gemspec", base: home).any? }
          install(ruby, missing, home) if missing.any?
          {"GEM_HOME" => home}
        end
      end

      private

      def once(*key) = (@made ||= {})[key] ||= yield

      # Rails is held at the bundle's version, so that Rubies are compared on the same code.
      def install(ruby, names, home)
        warn "Installing #{names.join(", ")} for Ruby #{ruby.version} into #{home}"
        rails = File.read(File.join(ROOT, "Gemfile.lock"))[/^    railties \((.*)\)/, 1]
        wanted = names.map { |name| name.match?(RAILS) ? "#{name}:#{rails}" : name }
        Bench.command("gem", "install", "--no-document", "--conservative", "--install-dir", home, *wanted, on: ruby, env: {"GEM_HOME" => home}).call
      end
    end
  end
end
