# frozen_string_literal: true

# Makes this Ruby pass for the one in RRTRACE_TARGET_RUBY, of the same version, so that an extconf.rb that it runs
# writes a Makefile for cross-compiling.
Gem.path # worked out while RbConfig is still this Ruby's
%i[RbConfig RUBY_PLATFORM CROSS_COMPILING].each { |name| Object.send(:remove_const, name) }
load Dir["#{ENV.fetch("RRTRACE_TARGET_RUBY")}/lib/ruby/*/*/rbconfig.rb"].fetch(0)
Object.send(:remove_const, :CROSS_COMPILING)
RUBY_PLATFORM = CROSS_COMPILING = RbConfig::CONFIG["arch"]
