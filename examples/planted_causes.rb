# frozen_string_literal: true

# A threaded service with four endpoints. Each is slow once, and each for another reason:
#
#   rrtrace -o shop.rrtrace examples/planted_causes.rb
#   rrtrace explain shop.rrtrace Shop#price      # another thread refreshes the cache under its lock
#   rrtrace explain shop.rrtrace Shop#status     # another thread hogs the GVL
#   rrtrace explain shop.rrtrace Shop#checkout   # a major GC
#   rrtrace explain shop.rrtrace Shop#stock      # a slow read

require "io/nonblock"

DELAY = 0.3

class PriceCache
  def initialize
    @lock = Mutex.new
    @prices = {tea: 3}
  end

  def fetch(item) = @lock.synchronize { @prices[item] }

  def refresh(started)
    @lock.synchronize do
      started << true
      @prices = download
    end
  end

  def download
    sleep DELAY
    {tea: 4}
  end
end

class SalesReport
  TEXT = ("tea cake jam " * 500).freeze

  def build(started)
    started << true
    crunch until @done
  end

  def crunch = TEXT.sum

  def finish = @done = true
end

class Warehouse
  def initialize
    @replies, @line = IO.pipe
    @replies.nonblock = false
  end

  def reply(started, after:)
    started << true
    sleep after
    @line.write("7")
  end

  def count = @replies.sysread(1).to_i
end

class Shop
  def initialize(cache, warehouse)
    @cache = cache
    @warehouse = warehouse
  end

  def price = @cache.fetch(:tea)

  # A thread has to win the GVL back after each pause.
  def status = 3.times { sleep 0.001 }

  def checkout(tidy)
    GC.start if tidy
  end

  def stock = @warehouse.count
end

# Returns once the job has said that it is under way.
def background(name)
  started = Queue.new
  thread = Thread.new do
    Thread.current.name = name
    yield started
  end
  started.pop
  thread
end

# Nine requests, of which the fifth meets trouble.
def serve = 9.times { |request| yield request == 4 }

Thread.current.name = "web"
cache = PriceCache.new
warehouse = Warehouse.new
report = SalesReport.new
shop = Shop.new(cache, warehouse)

serve do |trouble|
  refresher = background("refresher") { |started| cache.refresh(started) } if trouble
  shop.price
  refresher&.join
end

serve do |trouble|
  reporter = background("reporter") { |started| report.build(started) } if trouble
  shop.status
  report.finish if trouble
  reporter&.join
end

serve do |trouble|
  clerk = background("warehouse") { |started| warehouse.reply(started, after: trouble ? DELAY : 0) }
  clerk.join unless trouble
  shop.stock
  clerk.join
end

# A heap like a large application's, which takes a while to mark.
heap = ("x" * 400_000).chars
serve { |trouble| shop.checkout(trouble) }
puts "Served 36 requests, with #{heap.size} objects kept."
