# frozen_string_literal: true

require "socket"
require_relative "datadog_sink"

module Production
  # The benchmark's handle on a Server. It is stopped between its turns, or its sampler would take time from others.
  class Worker
    # Rails turns YJIT on after the boot. With its usual threshold a large application takes hundreds of passes to
    # get all compiled; a low one compiles the same methods sooner.
    YJIT = %w[--yjit-disable --yjit-call-threshold=8].freeze
    # Enough to go round the flight recorder's buffer, as any server soon has.
    FILLING_SPANS = Bench.size(1_000_000, 1000)
    LONGEST_ANSWER = 600

    @all = []
    Bench.path # made first, so that it is removed after the workers have gone
    at_exit { @all.dup.each(&:kill) }

    class << self
      attr_reader :all

      # Ruby, in the applications' bundle, with `server` set to a Server.
      def command(app, code, flags: [], **options)
        env = {**Bench::Solidus.gems, **DatadogSink.env, "RRTRACE_CACHE" => Bench.path("cache")}
        Bench.ruby(*YJIT, *flags, "-r", File.join(__dir__, "server.rb"), "-e", "server = Production::Server.new(#{app.dump}); #{code}",
          on: Bench::Solidus.ruby, yjit: false, env:, **options)
      end

      def boot(app, variant, dir: new_folder, flags: [], ballast: 0)
        ours, theirs = UNIXSocket.pair
        log = File.join(new_folder, "log")
        command = command(app, "server.obey(UNIXSocket.for_fd(3))", flags:)
        pid = spawn(command.env, *command.argv, 3 => theirs, :unsetenv_others => true, :chdir => Bench.path, :in => File::NULL, %i[out err] => log)
        theirs.close
        new(variant, Process.detach(pid).pid, ours, dir, log).tap do |worker|
          worker.ask(:hold, ballast)
          worker.ask(:boot, variant, dir)
        end
      end

      def new_folder = Dir.mktmpdir("worker", Bench.path)
    end

    attr_reader :variant, :pid, :dir

    def initialize(variant, pid, socket, dir, log)
      @variant, @pid, @socket, @dir, @log = Variant.new(variant), pid, socket, dir, log
      Worker.all << self
    end

    def fork_as(variant)
      ours, theirs = UNIXSocket.pair
      dir = Worker.new_folder
      running do
        ask(:fork_as, variant, dir)
        @socket.send_io(theirs)
        theirs.close
        Worker.new(variant, answer, ours, dir, @log)
      end
    end

    def ask(*request)
      running do
        @socket.write(Marshal.dump(request))
        answer
      end
    end

    def running
      return yield if @running
      begin
        @running = signal(:CONT)
        yield
      ensure
        @running = false
        signal(:STOP)
      end
    end

    def warm(passes) = tap { ask(:warm, passes, FILLING_SPANS) }

    def port = @port ||= ask(:listen)

    def saves = Dir[File.join(dir, "*.rrtrace")]

    def kill
      signal(:KILL) if Worker.all.delete(self)
      @socket.close
    end

    def fail(what) = abort("#{variant.name}: #{what}\n#{File.readlines(@log).last(40).join}")

    private

    def answer
      @socket.wait_readable(LONGEST_ANSWER) ? Marshal.load(@socket) : fail("it does not answer")
    rescue EOFError, Errno::ECONNRESET
      fail "it has ended"
    end

    def signal(name)
      Process.kill(name, pid)
    rescue Errno::ESRCH
      true
    end
  end
end
