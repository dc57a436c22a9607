# frozen_string_literal: true

require "socket"

# A forwarded port on loopback, which can delay what it carries and drop its connections.
class Relay
  def initialize(port, delay: 0)
    @server = TCPServer.new("127.0.0.1", 0)
    @sockets = Queue.new
    @delay = delay
    @acceptor = Thread.new { loop { join(@server.accept, TCPSocket.new("127.0.0.1", port)) } }
  end

  def port = @server.addr[1]

  def drop = (@sockets.pop.close until @sockets.empty?)

  def close
    @acceptor.kill.join
    @server.close
    drop
  end

  private

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def join(*pair)
    pair.permutation do |from, to|
      @sockets << from
      to.setsockopt(:TCP, :NODELAY, true)
      under_way = Queue.new
      Thread.new { take(from, under_way) }
      Thread.new { deliver(under_way, to) }
    end
  end

  def take(from, under_way)
    loop { under_way << [from.readpartial(1 << 16), now + @delay] }
  rescue IOError, SystemCallError
    under_way.close
  end

  def deliver(under_way, to)
    while (bytes, due = under_way.pop)
      sleep [due - now, 0].max
      to.write(bytes)
    end
    to.close_write
  rescue IOError, SystemCallError
    nil
  end
end
