# frozen_string_literal: true

# Two threads take the same two locks in opposite orders. `rrtrace stacks PID` shows where they are stuck.
require "rrtrace"

class Stock
  def initialize
    @shelves = Mutex.new
    @prices = Mutex.new
  end

  def restock = @shelves.synchronize { once_taken(@prices) { @prices.synchronize { :restocked } } }

  def reprice = @prices.synchronize { once_taken(@shelves) { @shelves.synchronize { :repriced } } }

  private

  def once_taken(lock)
    Thread.pass until lock.locked?
    yield
  end
end

Rrtrace.listen
stock = Stock.new
threads = %w[restock reprice].map { |job| Thread.new { stock.public_send(job) }.tap { |thread| thread.name = job } }
Thread.pass until threads.all?(&:stop?)
puts "Process #{Process.pid} is stuck. Press Enter to end it."
$stdout.flush
$stdin.gets
