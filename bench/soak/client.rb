# frozen_string_literal: true

require "net/http"

class Soak
  # Asks for squares, one after another, and checks each reply. Every tenth is left to a job.
  class Client
    PAUSE = 0.02
    USUAL = %w[plainly by_query under_lock in_fiber].freeze
    # One number in so many gets each. They are primes, so jobs get their share.
    RARE = {1009 => "after_compaction", 503 => "overdue", 251 => "in_child", 53 => "slowly", 23 => "after_timeout"}.freeze

    Request = Struct.new(:number, :job, :began, :ended, :edition, :failure)

    def initialize(port, numbers)
      @port = port
      @numbers = numbers
    end

    def run(deadline) = @numbers.lazy.take_while { Bench.now < deadline }.map { |number| ask(number).tap { sleep PAUSE } }.to_a

    private

    def ask(number)
      how = RARE.find { |period, _| (number % period).zero? }&.last || USUAL[number / 10 % USUAL.size]
      request = Request.new(number, number % 10 == 9, Bench.now)
      path = request.job ? "/job/#{number}?by=#{how}" : "/#{how}/#{number}"
      response = Net::HTTP.start("127.0.0.1", @port, nil, max_retries: 0, read_timeout: 30) { |http| http.get(path) }
      answer, request.edition = response.body.split
      right = response.code == "200" && answer == (request.job ? "queued" : (number**2).to_s)
      request.failure = "#{how}: status #{response.code}, #{response.body[0, 80].inspect}" unless right
      request
    rescue => error
      request.tap { request.failure = "#{how}: #{error.class}" }
    ensure
      request.ended = Bench.now
    end
  end
end
