# frozen_string_literal: true

class Soak
  # The tests' Rails application with the files of shop/ laid over it, running as puma's two workers and a Sidekiq.
  class Shop
    FIXTURES = File.join(Bench::ROOT, "test/fixtures/rails")
    RUBY = Rubies.find("4.0")
    MAX_BYTES = 1 << 20
    ENVIRONMENT = {"GEM_HOME" => "#{Rubies::CACHE}/rails", "GEM_PATH" => nil, "RAILS_ENV" => "production", "RRTRACE_CACHE" => nil,
                   "RRTRACE_ENABLED" => ENV["RRTRACE_ENABLED"], "MAX_BYTES" => MAX_BYTES.to_s, "REDIS_URL" => "unix://#{Bench.path("redis")}"}.freeze

    attr_reader :port, :sidekiq, :edition

    def initialize
      @pids = []
      @edition = 0
    end

    def start
      install
      @pids << launch(Bench.command("redis-server", "--port", "0", "--unixsocket", Bench.path("redis"), "--save", ""))
      @pids << (@sidekiq = launch_gem("sidekiq", "-c", "4"))
      @pids << launch_gem("puma", "-C", "config/puma.rb")
      @port = Integer(wait_for("puma") { log[%r{Listening on http://127.0.0.1:(\d+)}, 1] })
      wait_for("Sidekiq") { log.include?("connecting to Redis") }
    end

    # Redis goes last. Gives those of the statuses that are failures.
    def stop = @pids.slice!(0..).reverse.map { |pid| interrupt(pid) }.reject(&:success?)

    def worker(index, other_than: nil) = wait_for("a worker") { Integer(read("worker#{index}.pid"), exception: false).then { |pid| pid if pid != other_than } }

    # Changes a file of the application, which each process then reloads.
    def edit
      File.write(Bench.path("edition.new"), "class Edition\n  def self.number = #{@edition += 1}\nend\n")
      File.rename(Bench.path("edition.new"), Bench.path("app/models/edition.rb"))
    end

    def finished_jobs = read("jobs.log").lines.to_h { |line| line.split.map(&:to_i) }

    def log = read("all.log")

    def launch(command)
      Process.spawn(command.env, *command.argv, :unsetenv_others => true, :chdir => Bench.path, :in => File::NULL, %i[out err] => [Bench.path("all.log"), "a"])
    end

    def interrupt(pid)
      Process.kill(:INT, pid)
      Process.wait2(pid).last
    end

    def wait_for(what)
      limit = Bench.now + 60
      until (value = yield)
        ended = @pids.reject! { |pid| Process.wait(pid, Process::WNOHANG) }
        abort "gave up waiting for #{what}:\n#{log}" if ended || Bench.now > limit
        sleep 0.05
      end
      value
    end

    private

    def read(name) = File.exist?(Bench.path(name)) ? File.read(Bench.path(name)).scrub : ""

    def install
      ["#{FIXTURES}/shop/.", "#{__dir__}/shop/."].each { |files| FileUtils.cp_r(files, Bench.path) }
      FileUtils.mkdir_p(%w[vendor/rrtrace log tmp].map { |folder| Bench.path(folder) })
      File.symlink(Bench::LIB, Bench.path("vendor/rrtrace/lib"))
      FileUtils.cp("#{FIXTURES}/8.1.gemfile.lock", Bench.path("Gemfile.lock"))
      File.write(Bench.path("Gemfile"), <<~RUBY)
        eval_gemfile #{"#{FIXTURES}/8.1.gemfile".dump}
        gem "rrtrace", "0", path: "vendor/rrtrace", require: "rrtrace/rails"
      RUBY
      edit
    end

    def launch_gem(name, *arguments)
      program = "$stdout.sync = true; load Gem.bin_path(#{name.dump}, #{name.dump})"
      launch(Bench.command(RUBY.path, "--yjit", "-r./config/boot", "-e", program, "--", *arguments, on: RUBY, env: ENVIRONMENT))
    end
  end
end
