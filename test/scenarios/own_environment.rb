# Situation: like an old-style daemon, the program counts on the lowest descriptors being free, and traps SIGCHLD.
# Right result: its files get their usual numbers, its environment is its own, and no stranger's SIGCHLD arrives.
# calls: Desk.open 1
module Desk
  def self.open = File.open(__FILE__, &:fileno)
end

signals = 0
trap(:CHLD) { signals += 1 }
sleep 0.01
puts Desk.open, signals, ENV.keys.grep(/RRTRACE_(?!TEST|CFLAGS)|RUBYOPT|RUBYLIB/).inspect, Gem.loaded_specs.keys.sort.inspect
