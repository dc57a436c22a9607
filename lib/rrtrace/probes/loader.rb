# frozen_string_literal: true

require_relative "bootsnap_cache"
require_relative "cache"
require_relative "switches"

module Rrtrace
  module Probes
    # Gives `require` and `load` the probed code of a file, through the VM's `load_iseq` hook. Other libraries use
    # that hook too, and where they change what a file means, they win.
    module Loader
      # Ruby 3.4's compile_file does not go by the parser in use.
      COMPILE_FILE = (RUBY_DESCRIPTION.include?("+PRISM") && ISeq.respond_to?(:compile_file_prism)) ? :compile_file_prism : :compile_file

      class << self
        # Nil lets Ruby compile the file. The block asks the hooks behind this one.
        def load(path)
          theirs = yield
          from_bootsnap = BootsnapCache.take(path)
          return theirs if theirs&.equal?(from_bootsnap) || !Probes.wanted?(path)
          return compile(path, "<top (required)>") { ISeq.public_send(COMPILE_FILE, path) } unless theirs
          Probes.list(path, "another library compiles it through load_iseq")
          theirs
        end

        # The probed code of a file whose own frame is called `label`, or nil. Where compiling the file would have
        # effects that the program can notice, the block is called to have them. `script_lines` tells whether the
        # code that this replaces could keep its source.
        def compile(path, label, options = ISeq.compile_option, script_lines: true)
          if (switch = Switches.against_probes(options, script_lines))
            Probes.complain("#{switch} is on, so files load without probes and their calls are not traced.")
            return Probes.list(path, "#{switch} is on")
          end
          fetched = Native.untraced { Cache.fetch(path, label, options) }
          code, warns = fetched
          # Under -w, the compiler also notes which methods use a block, to hold back warnings about their namesakes.
          yield if code && block_given? && ($VERBOSE || (warns && !$VERBOSE.nil?))
          code
        end
      end
    end
  end
end
