# frozen_string_literal: true

require "socket"
require_relative "apps"
require_relative "variant"

module Production
  # The measured process. Its public methods are what a Worker can ask of it.
  class Server
    THREADS = 3

    def initialize(app) = @app = APPS.fetch(app)

    def obey(socket)
      @socket = socket
      until socket.eof?
        name, *arguments = Marshal.load(socket)
        socket.write(Marshal.dump(public_send(name, *arguments)))
      end
    end

    def hold(objects) = (@held = Array.new(objects / 2) { |number| ["x" * (number % 60)] }).size

    def boot(variant, dir)
      require "bundler/setup"
      (@variant = Variant.new(variant)).before_boot(@app.only, dir)
      require "#{@app.root}/config/environment"
      wrap
    end

    # For a parent of forks, once it is warm. Its probes stay in its code, switched off.
    def stop_tracing = @variant.traced? && Rrtrace.stop

    # The child obeys the socket that follows this request.
    def fork_as(variant, dir)
      @socket.write(Marshal.dump(:ready))
      socket = @socket.recv_io(UNIXSocket)
      ActiveRecord::Base.connection_pool.disconnect!
      child = fork do
        @socket.close
        (@variant = Variant.new(variant)).before_boot(@app.only, dir)
        wrap
        obey(socket)
      end
      socket.close
      Process.detach(child).pid
    end

    def warm(passes, spans)
      spans.times { Rrtrace.span("filling") { nil } } if @variant.traced?
      turn(passes).tap { abort "YJIT is off" unless RubyVM::YJIT.enabled? }
    end

    # Each pass asks for every page.
    def turn(passes)
      began = Measure.now
      statuses = Array.new(passes) { @app.pages.map { |page| get(page) } }
      {wall: Measure.now - began, statuses: statuses.flatten.tally, **spent}
    end

    # What all the threads have used since this was last asked, so nothing falls between two turns.
    def spent
      before, @spent = @spent, {cpu: Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID), objects: GC.stat(:total_allocated_objects),
                                major_gcs: GC.stat(:major_gc_count)}
      @spent.to_h { |name, total| [name, total - (before ? before[name] : 0)] }
    end

    # Starts puma, and gives its port.
    def listen(port = 0)
      require "puma"
      puma = Puma::Server.new(@stack, nil, min_threads: THREADS, max_threads: THREADS, environment: "production")
      puma.add_tcp_listener("127.0.0.1", port).local_address.ip_port.tap { puma.run }
    end

    # For each page: its status, the queries that reach the database, those that Rails' cache answers, and its time.
    def describe
      @app.pages.map do |page|
        seconds = Array.new(5) { Measure.now.then { |began| get(page) && Measure.now - began } }.min
        queries = []
        status = ActiveSupport::Notifications.subscribed(->(*, payload) { queries << payload[:cached] }, "sql.active_record") { get(page) }
        [page, status, queries.count(&:!), queries.count(&:itself), seconds]
      end
    end

    def samples = @variant.samples

    # Saves a slow request with some of each kind of event after it.
    def save(path)
      Rrtrace.reset
      get(@app.pages.first, "HTTP_X_SLOW" => "1")
      GC.start
      load "shellwords.rb"
      wait_for_a_lock
      Rrtrace.save(path)
      nil
    end

    private

    def wait_for_a_lock
      lock = Mutex.new
      lock.synchronize { Thread.new { lock.synchronize { nil } }.tap { sleep 0.03 } }.join
    end

    def wrap
      app = Rails.application
      @stack = @variant.after_boot(lambda do |env|
        sleep SLOWER_THAN if env["HTTP_X_SLOW"]
        app.call(env)
      end)
      nil
    end

    def get(page, headers = {})
      status, _, body = @stack.call(Rack::MockRequest.env_for(page, {"HTTP_AUTHORIZATION" => API_KEY, **headers}))
      body.each(&:bytesize)
      status
    ensure
      body.close if body.respond_to?(:close)
    end
  end
end
