# frozen_string_literal: true

require "tmpdir"
require_relative "../version"
require_relative "doctor/checks"
require_relative "doctor/remedies"

module Rrtrace
  module CLI
    # `rrtrace doctor`: what works on this machine, and how to get the rest. It fails only if recording does.
    module Doctor
      class << self
        def run(argv)
          raise HelpWanted if argv.intersect?(HELP_FLAGS)
          raise UsageError, "unexpected argument #{argv.first} (see `rrtrace doctor --help`)" if argv.any?

          findings = Dir.mktmpdir("rrtrace-doctor") { |dir| Checks.new(dir).findings }
          $stdout.write(["rrtrace #{VERSION} on Ruby #{RUBY_VERSION}, #{RUBY_PLATFORM}\n", table(findings), *advice(findings)].join("\n"))
          findings.fetch(0).works ? 0 : 1
        end

        private

        def table(findings)
          findings.map { |finding| "  #{verdict(finding.works)}  #{finding.feature.ljust(15)}#{finding.remark}".rstrip << "\n" }.join
        end

        def verdict(works)
          word, colour = works ? ["yes", 32] : ["no ", 33]
          coloured = $stdout.tty? && ENV["NO_COLOR"].to_s.empty? && ENV["TERM"] != "dumb"
          coloured ? "\e[#{colour}m#{word}\e[0m" : word
        end

        def advice(findings)
          findings.reject(&:works).filter_map do |finding|
            remedy = finding.remedy or next
            "For #{finding.feature}:\n#{Remedies.commands(remedy).map { |command| "  #{command}\n" }.join}"
          end
        end
      end
    end
  end
end
