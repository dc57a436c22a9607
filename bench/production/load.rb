# frozen_string_literal: true

require "net/http"

module Production
  # Keeps a worker's puma busy over loopback, with a connection for each of its threads.
  class Load
    CONNECTIONS = 3

    def initialize(worker, pages)
      @worker = worker
      @pages = pages
    end

    # With `slow`, one more connection sends a request that is slow enough to be saved. It is not among the latencies.
    def turn(passes, slow: false)
      port = @worker.port
      queue = Queue.new(@pages * passes).close
      @worker.running do
        began = Bench.now
        extra = Thread.new { connect(port) { |http| get(http, @pages.first, "X-Slow" => "1") } } if slow
        answers = Array.new(CONNECTIONS) { Thread.new { connect(port) { |http| drain(http, queue) } } }.flat_map(&:value)
        extra&.join
        {wall: Bench.now - began, statuses: answers.map(&:first).tally, latencies: answers.map(&:last), **@worker.ask(:spent)}
      end
    end

    private

    def connect(port, &) = Net::HTTP.start("127.0.0.1", port, nil, max_retries: 0, &)

    def drain(http, queue)
      answers = []
      while (page = queue.pop)
        began = Bench.now
        answers << [get(http, page), Bench.now - began]
      end
      answers
    end

    def get(http, page, headers = {}) = Integer(http.get(page, {"Authorization" => API_KEY, **headers}).code)
  end
end
