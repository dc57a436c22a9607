# frozen_string_literal: true

require_relative "../extension"
require_relative "../programs"

module Rrtrace
  module Listener
    # The Unix socket between `rrtrace attach` and a listening process. Each message is one line, and the two
    # take turns.
    module Line
      ABSTRACT = RUBY_PLATFORM.include?("linux")
      OTHER_USER = "it belongs to another user; run the command as that user, as with `sudo -u USER`"
      LONGEST = 1 << 20
      LONGEST_REPLY = 256 << 20

      class << self
        # An abstract name needs no folder and leaves nothing behind. Containers can share those names without
        # sharing their pids, so it says whose pid it means.
        def address(pid, purpose = :listener)
          raise Error, "`rrtrace attach` and `rrtrace stacks` do not work on Windows" if Programs::WINDOWS
          return "/tmp/rrtrace-#{pid}#{"-#{purpose}" unless purpose == :listener}.socket" unless ABSTRACT
          "\0rrtrace-#{purpose}-#{Native.inode("/proc/self/ns/pid")}-#{pid}"
        end

        def remove(pid) = ABSTRACT || %i[listener stacks].each { |purpose| Native.remove(address(pid, purpose)) }

        def say(socket, *words) = socket.write("#{[Marshal.dump(words)].pack("m0")}\n")

        # Nil once the other end has gone. Only for a peer whose user has been checked.
        def hear(socket, longest = LONGEST)
          line = socket.readpartial(LONGEST)
          line << socket.readpartial(LONGEST) until line.end_with?("\n") || line.size > longest
          Marshal.load(line.chomp.unpack1("m0").to_s) if line.end_with?("\n")
        rescue EOFError, Errno::ECONNRESET
          nil
        end
      end
    end
  end
end
