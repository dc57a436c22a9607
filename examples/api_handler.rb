# frozen_string_literal: true

# One request in a thousand is a hundred times slower than the rest. Nearly all of the time still goes to `a`, so
# that is what a sampling profiler shows. A trace has the slow call itself:
#
#   rrtrace -o api.rrtrace examples/api_handler.rb
#   rrtrace explain api.rrtrace api_handler

SLOW = Float(ARGV.fetch(0, 0.1))

def a = sleep(0.001)

def b = sleep(SLOW)

def api_handler(request)
  a
  b if request % 1000 == 500
end

1000.times { |request| api_handler(request) }
