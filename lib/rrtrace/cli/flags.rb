# frozen_string_literal: true

require_relative "../options"

module Rrtrace
  module CLI
    # The tracing flags. OptionParser would take longer to load than all the rest of a start.
    module Flags
      SINGLE = {"-o" => :output, "--output" => :output, "--events" => :events, "--engine" => :engine, "--renderer" => :renderer,
                "--listen" => :listen_on, "--sample-interval" => :sample_interval, "--allocation-interval" => :allocation_interval}.freeze
      REPEATED = {"--only" => :only, "--except" => :except, "--target" => :target, "--watch" => :watch}.freeze
      NAMES = [*SINGLE.keys, *REPEATED.keys, "--live"].freeze
      OF_RUBY = /\A(?:-[eIrwW]|--(?:[yz]?jit|enable|disable))/

      # Takes the leading flags off `argv`, up to "--" or the first other word, and returns keywords for Options.
      def self.take(argv)
        given = {} #: Hash[Symbol, untyped]
        while argv.first&.start_with?("-") && argv.first != "--"
          flag, separator, inline = argv.shift.partition("=")
          raise HelpWanted if HELP_FLAGS.include?(flag)
          raise UsageError, "--live takes no value" if flag == "--live" && !separator.empty?
          next given[:live] = true if flag == "--live"

          key = SINGLE[flag] || REPEATED[flag] or refuse(flag)
          value = separator.empty? ? argv.shift : inline
          raise UsageError, "#{flag} needs a value" if value.nil? || value.empty?

          given[key] = REPEATED.key?(flag) ? [*given[key], value] : value
        end
        given
      end

      # The dashes are left out of the comparison, since all flags share them.
      def self.refuse(flag)
        names = [*NAMES, "--help", "--version"].grep(/\A--/).map { |name| name.delete_prefix("--") }
        near = CLI.suggestion(flag.scrub.sub(/\A-+/, ""), names, prefix: "--")
        near ||= "; Ruby's own go after `rrtrace -- ruby`" if OF_RUBY.match?(flag.b)
        raise UsageError, "unknown option #{flag}#{near} (see `rrtrace help options`)"
      end
      private_class_method :refuse
    end
  end
end
