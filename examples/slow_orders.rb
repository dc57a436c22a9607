# frozen_string_literal: true

# Each of these jobs is slow for another reason, which the comment beside its line names.
#
#   rrtrace -o orders.rrtrace --events samples,gc,threads,syscalls,locks,loads examples/slow_orders.rb
#   rrtrace why orders.rrtrace
require "net/http"
require "rrtrace"
require "socket"
require "tempfile"

class Orders
  SECONDS = 0.15

  def initialize
    @prices = Mutex.new
    @server = TCPServer.new("127.0.0.1", 0)
  end

  def list
    30.times { query("SELECT * FROM users WHERE id = ?", SECONDS / 30) } # repeated_query
  end

  def search
    query("SELECT * FROM orders WHERE note LIKE ?", SECONDS) # slow_query
  end

  def pay
    beside("bank") { answer(@server.accept) }
    Net::HTTP.new("127.0.0.1", @server.addr[1], nil).get("/charge") # http
  end

  def price
    taken = Queue.new
    beside("refresher") { @prices.synchronize { taken.push(true) && sleep(SECONDS) } }
    taken.pop
    @prices.synchronize { 42 } # lock
  end

  def status
    go = Queue.new
    beside("reporter") { go.pop && report }
    go << true
    sleep 0.002
  end

  def purge
    GC.start until GC.stat(:time) - (@began ||= GC.stat(:time)) > SECONDS * 1000 # gc
  end

  def retry_later
    sleep SECONDS # sleep
  end

  def stock
    reader, writer = IO.pipe
    beside("warehouse") { sleep(SECONDS) && writer.close }
    reader.read # io
  end

  def invoice
    system("sleep", SECONDS.to_s) # subprocess
  end

  def export
    load @library.path # load
  end

  def total
    done = now + SECONDS
    2000.times { |cents| cents * 3 } while now < done # cpu
  end

  def run(job)
    prepare_export if job == "export"
    Rrtrace.capture(name: job, slower_than: 0) { public_send(job) }
    @beside&.join
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def query(sql, seconds) = Rrtrace.span("sql.active_record", sql:) { IO.select(nil, nil, nil, seconds) }

  def beside(name, &work) = @beside = Thread.new(&work).tap { |thread| thread.name = name }

  def report
    done = now + SECONDS
    2000.times { |row| row * 3 } while now < done # gvl
  end

  def answer(client)
    client.gets("\r\n\r\n")
    sleep SECONDS
    client.write("HTTP/1.1 204 No Content\r\n\r\n")
    client.close
  end

  def prepare_export
    @library = Tempfile.new(%w[spreadsheet .rb])
    @library.puts("done = Time.now + #{SECONDS}", "2000.times { |cell| cell } while Time.now < done")
    @library.close
  end
end

orders = Orders.new
(ARGV.empty? ? %w[list search pay price status purge retry_later stock invoice export total] : ARGV).each { |job| orders.run(job) }
