# frozen_string_literal: true

require "net/http"
require_relative "../production/apps"

module Why
  # Runs server.rb, a slow service for it to call, and the visitors that keep it under load.
  class Shop
    PAGES = Production::APPS["solidus"].pages
    SECONDS = Float(ENV.fetch("SECONDS", 0.5))
    VISITORS = 2
    # Each visitor waits this many times as long as its last page took. A server with no time to spare would make
    # the wait for the GVL the true first cause of every request.
    PATIENCE = 4
    LIBRARY = <<~RUBY
      done = Time.now + #{SECONDS}
      Class.new { 100.times { |column| class_eval("def column_\#{column} = \#{column}") } } while Time.now < done
    RUBY

    # Yields itself, warm and under load. Gives the folder of the saved requests.
    def self.open
      shop = new
      shop.under_load { yield shop }
      shop.close
      Bench.path("traces")
    end

    def initialize
      Bench::Solidus.copy_database
      File.write(Bench.path("spreadsheet.rb"), LIBRARY)
      input, @input = IO.pipe
      @output, output = IO.pipe
      env = Bench::Solidus.gems.merge("SECONDS" => SECONDS.to_s, "SLOW_PORT" => serve_slowly.to_s, "SLOW_LIBRARY" => Bench.path("spreadsheet.rb"))
      @run = Bench.ruby(File.join(__dir__, "server.rb"), on: Bench::Solidus.ruby, yjit: true, env:, in: input, out: output).start("server")
      [input, output].each(&:close)
      @port = Integer(@output.gets || @run.finish)
      Bench.size(14, 3).times { PAGES.each { |page| get(page) } }
    end

    # Only a request with a group is saved. Gives what the server measured.
    def get(page, plant: nil, group: nil)
      headers = {"Authorization" => Production::API_KEY, "X-Plant" => plant, "X-Group" => group}.compact
      reply = Net::HTTP.new("127.0.0.1", @port, nil).get(page, headers)
      abort "#{page} with #{plant.inspect} answered #{reply.code}" unless reply.code == "200"
      JSON.parse(reply["x-measured"])
    end

    def under_load
      visitors = Array.new(VISITORS) { |number| Thread.new { visit(PAGES.rotate(number)) } }
      yield
      @leaving = true
      visitors.each(&:join)
    end

    def close
      @input.close
      @run.finish
    end

    private

    def visit(pages)
      pages.cycle do |page|
        break if @leaving
        began = Bench.now
        get(page)
        sleep [(Bench.now - began) * PATIENCE, 2].min
      end
    end

    def serve_slowly
      server = TCPServer.new("127.0.0.1", 0)
      Thread.new do
        while (client = server.accept)
          client.gets("\r\n\r\n")
          sleep SECONDS
          client.write("HTTP/1.1 204 No Content\r\n\r\n")
          client.close
        end
      end
      server.addr[1]
    end
  end
end
