# frozen_string_literal: true

require "net/http"

# Each public method makes a request slow in one way. A comment with its name marks the line that `why` must give.
class Plants
  SECONDS = Float(ENV.fetch("SECONDS"))
  PRICES = Mutex.new

  # A second database, with one connection.
  class Archive < ActiveRecord::Base
    self.abstract_class = true
    establish_connection(ActiveRecord::Base.connection_db_config.configuration_hash.merge(pool: 1, max_connections: 1))
  end

  def initialize(controller)
    @controller = controller
    @done = now + SECONDS
    @port = Integer(ENV.fetch("SLOW_PORT"))
  end

  def repeated_query
    ids = (1..).lazy.take_while { now < @done }
    @controller.view_context.render(partial: "plants/prices", locals: {ids:}, formats: :html)
  end

  def slow_query
    sql = "WITH RECURSIVE days(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM days WHERE n < 3000000) SELECT COUNT(*) FROM days"
    Spree::Order.with_connection { |database| database.select_value(sql) } # slow_query
  end

  def http
    Net::HTTP.new("127.0.0.1", @port, nil).get("/rates") # http
  end

  def pool
    holding("archiver", Archive.method(:with_connection))
    Archive.with_connection { |database| database.select_value("SELECT 1") } # pool
  end

  def lock
    holding("refresher", PRICES.method(:synchronize))
    PRICES.synchronize { 42 } # lock
  end

  def gvl
    reporter = Thread.new { report }
    Kernel.sleep 0.001 while reporter.alive?
  end

  def gc
    GC.start while now < @done # gc
  end

  def sleep
    Kernel.sleep SECONDS # sleep
  end

  def io
    socket = TCPSocket.new("127.0.0.1", @port)
    socket.write("\r\n\r\n")
    socket.read # io
    socket.close
  end

  def subprocess
    system("sleep", SECONDS.to_s) # subprocess
  end

  def load
    Kernel.load ENV.fetch("SLOW_LIBRARY") # load
  end

  def cpu
    names = Spree::Product.pluck(:name)
    names.map(&:parameterize) while now < @done # cpu
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def report
    Array.new(500) { |row| row * row }.sum while now < @done # gvl
  end

  def holding(name, lender)
    taken = Queue.new
    Thread.new do
      Thread.current.name = name
      lender.call { taken.push(true) && Kernel.sleep(SECONDS) }
    end
    taken.pop
  end
end
