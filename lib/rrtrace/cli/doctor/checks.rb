# frozen_string_literal: true

require "open3"
require "rbconfig"
require_relative "../../programs"
require_relative "../trace"

module Rrtrace
  module CLI
    module Doctor
      # `remedy` is a key of Remedies, or nil where nothing can be installed to help.
      class Finding
        attr_reader :feature, :works, :remark, :remedy

        def initialize(feature, works, remark, remedy = nil)
          @feature = feature
          @works = works
          @remark = remark
          @remedy = remedy
        end
      end

      # Tries each feature for real, in a process of its own, since what is broken may crash.
      class Checks
        SAMPLE = <<~RUBY
          require "rrtrace"
          def sample = File.read(__FILE__)
          begin
            Rrtrace.trace(output: ARGV[0], engine: ARGV[1].to_sym) { Thread.new { sample }.join }
          rescue Rrtrace::Error => error
            abort error.message
          end
        RUBY

        def initialize(dir)
          @dir = dir
          File.write(File.join(dir, "sample.rb"), SAMPLE)
        end

        # The first is whether anything can be recorded.
        def findings
          events, problem = record("hooks")
          return [Finding.new("recording", false, problem, :build)] if problem

          machine = attempt(Programs::CORE, "machine").first.split
          [Finding.new("recording", true, "timed by #{machine.include?("counter") ? "the processor's counter" : "the system's clock"}"),
            reading("reports", "report"), reading("exports", "export", "-o", "sample.pftrace"),
            seen("system calls", events, '"kind":"syscall"', Programs::WINDOWS ? "they are not seen on Windows" : "none were seen: this Ruby's calls into libc cannot be wrapped"),
            seen("GVL waits", events, '"name":"ready"', "Ruby reports them from 3.2 on"),
            probes, *lacking_on_windows, *window]
        end

        private

        def lacking_on_windows
          return [] unless Programs::WINDOWS

          [Finding.new("fork", false, "Windows has none; the Rubies that a command starts are traced"),
            Finding.new("attach, stacks", false, "they need a Unix socket")]
        end

        # The output, and if the command failed, the first line of its complaint.
        def attempt(*command)
          out, err, status = Open3.capture3(*command, chdir: @dir)
          complaint = err.scrub.lines.first&.strip&.delete_prefix("rrtrace: ")&.sub(/\A.*?:\d+:in .*?': /, "")
          [out.scrub, (complaint || status.to_s unless status.success?)]
        rescue SystemCallError => error
          ["", error.message]
        end

        def record(engine)
          load_path = Trace.load_path.map { |folder| "-I#{folder}" }
          _, problem = attempt(RbConfig.ruby, *load_path, "sample.rb", "#{engine}.rrtrace", engine)
          problem ? ["", problem] : attempt(Programs::CORE, "dump", "#{engine}.rrtrace")
        end

        def reading(feature, command, *flags)
          _, problem = attempt(Programs::CORE, command, "hooks.rrtrace", *flags)
          Finding.new(feature, !problem, problem, :build)
        end

        def seen(feature, events, sign, otherwise)
          works = events.include?(sign)
          Finding.new(feature, works, (otherwise unless works))
        end

        def probes
          _, problem = record("probes")
          prism = problem&.include?("Prism")
          Finding.new("probes", !problem, prism ? "they need the prism gem on this Ruby" : problem, prism ? :prism : :build)
        end

        def window
          built = File.executable?(Programs::VISUALIZER)
          [Finding.new("browser window", built, built ? "--renderer browser" : "it was not built", :build), *native_window]
        end

        def native_window
          return [Finding.new("the window", false, "its libraries were missing at install", :window)] if Programs.native_window_missing

          _, problem = attempt(Programs::VISUALIZER, "view", "hooks.rrtrace", "--screenshot", "sample.png")
          return [Finding.new("the window", false, problem, :window)] if problem

          gpu, no_gpu = attempt(Programs::VISUALIZER, "gpu")
          [Finding.new("screenshots", true, nil),
            Finding.new("the window", Programs.display?, ("there is no display; -o records to a file" unless Programs.display?)),
            Finding.new("Vulkan", !no_gpu, no_gpu ? "#{no_gpu}; SDL2 draws instead" : gpu.strip, (:vulkan unless no_gpu&.include?("software")))]
        end
      end
    end
  end
end
