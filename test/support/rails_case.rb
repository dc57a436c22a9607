# frozen_string_literal: true

require "net/http"
require_relative "../../setup/rubies"

# Runs test/fixtures/rails/shop on Ruby 4.0, with the oldest or the newest Rails that rrtrace supports.
class RailsCase < TestCase
  VERSIONS = %w[7.1 8.1].freeze
  FIXTURES = File.join(ROOT, "test/fixtures/rails")
  RUBY = Rubies.find("4.0")

  # The gem is given by a folder with no gemspec, so that Bundler builds nothing.
  def install(version, line = 'require: "rrtrace/rails"')
    FileUtils.cp_r("#{FIXTURES}/shop/.", dir)
    FileUtils.mkdir_p(%w[vendor/rrtrace log tmp].map { |folder| path(folder) })
    FileUtils.mkdir(path("home"), mode: 0o555)
    File.symlink(LIB, path("vendor/rrtrace/lib"))
    FileUtils.cp("#{FIXTURES}/#{version}.gemfile.lock", path("Gemfile.lock"))
    write("Gemfile", <<~RUBY)
      eval_gemfile #{"#{FIXTURES}/#{version}.gemfile".dump}
      gem "rrtrace", "0", path: "vendor/rrtrace", #{line}
    RUBY
  end

  # Bootsnap's cache outlasts the test, since filling it takes longer than a boot.
  def shop_env(more = {})
    {"PATH" => "#{RUBY.bin}:#{ENV["PATH"]}", "GEM_HOME" => "#{Rubies::CACHE}/rails", "GEM_PATH" => nil, "HOME" => path("home"), "XDG_CACHE_HOME" => nil,
     "RRTRACE_CACHE" => nil, "BOOTSNAP_CACHE_DIR" => "#{ROOT}/tmp/shop", "RAILS_ENV" => "production"}.merge(more)
  end

  def start(*arguments, env: {}, **options) = launch(RUBY.path, *arguments, env: shop_env(env), **options)

  def start_gem(name, *arguments, **options) = start("-r./config/boot", "-e", "load Gem.bin_path(#{name.dump}, #{name.dump})", "--", *arguments, **options)

  def rails(...) = succeed(start("bin/rails", ...).finish)

  def start_puma(*arguments, **options)
    @server = start_gem("puma", "-b", "tcp://127.0.0.1:0", "-t", "3:3", *arguments, **options)
    @port = Integer(wait_until("puma to listen", timeout: 100) { @server.out[%r{Listening on http://127.0.0.1:(\d+)}, 1] || (flunk(@server.err) unless @server.waiter.alive?) })
  end

  def get(target, headers = {}) = Net::HTTP.start("127.0.0.1", @port, nil) { |http| http.get(target, headers) }.tap(&:value).body

  def stop(program)
    Process.kill(:INT, program.pid)
    assert_empty program.finish.err.lines.grep(/rrtrace/i)
  end

  def saved = Dir.glob("tmp/traces/*", base: dir)

  # The files' names without their times, pids and durations.
  def saved_units = saved.map { |name| File.basename(name).sub(/-\d+T[\d.]+Z-\d+/, "").sub(/-\d+ms\.rrtrace\z/, "") }
end
