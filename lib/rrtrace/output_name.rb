# frozen_string_literal: true

module Rrtrace
  # A collector writes rrtrace's own format under any name, even one that means something else to `export` and `save`.
  module OutputName
    # Says so, if the name would mislead. The usual ending costs no loading of the extension.
    def self.remark_on(options)
      path = options.output
      return if !path || path.end_with?(".rrtrace") || options.mode == :flight

      require_relative "extension"
      name = File.basename(path)
      if name == "-"
        Native.say("a recording cannot go to stdout, so it goes to a file named -")
      elsif Native.export?(path)
        Native.say("#{name} will be in rrtrace's own format; for the one that its ending names, record to a .rrtrace file and use `rrtrace export`")
      end
    end
  end
end
