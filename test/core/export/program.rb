# frozen_string_literal: true

# A little of everything that a trace can hold. The exports' tests trace it.
def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)

def dive(depth) = depth.zero? ? fib(1) : dive(depth - 1)

def generate = 2.times { Fiber.yield fib(3) }

def stumble = raise(KeyError, "no such key")

def pay = fib(4)

ODD = ["semi;colon 12", "quote\"back\\slash", "new\nline\e[0m", "日本語 🎉", "A::B<T>(x)", "caf\xE9".b.to_sym].each do |name|
  Object.define_method(name) { fib(2) }
end

Process.wait(fork { pay })
Thread.new do
  Thread.current.name = "the \"worker\""
  fib(8)
end.join
fiber = Fiber.new { generate }
3.times { fiber.resume && sleep(0.002) }
ODD.each { |name| send(name) }
dive(1200)
Rrtrace.span("render", user: 7, ratio: 0.5, page: "a\"b") { File.read(__FILE__) && fib(5) }
Rrtrace.mark("cache cleared", hits: -3)
GC.start
begin
  stumble
rescue KeyError
  fib(1)
end
