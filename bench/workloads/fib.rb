# Nothing but calls: the worst case for any tracer. Each round is 57,313 Ruby calls.
def fib(n) = (n < 2) ? n : fib(n - 1) + fib(n - 2)

puts "checksum #{Integer(ENV.fetch("ROUNDS", 100)).times.sum { fib(22) }}"
