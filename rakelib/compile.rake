# frozen_string_literal: true

require "rake/extensiontask"
require_relative "support/build"

extconf = "ext/rrtrace/extconf.rb"

if File.exist?(extconf)
  Rake::ExtensionTask.new("rrtrace") do |extension|
    extension.lib_dir = Build.extension_lib(Rubies.current)
    extension.extra_sources = FileList["{core,ext}/**/*.{c,h}"]
    extension.extra_options = []
  end
  file "#{Build.extension_dir(Rubies.current)}/Makefile" => Build.settings
end

desc "Compile the extension and the programs"
task compile: "compile:programs"

namespace :compile do
  desc "Compile the reader programs into libexec/"
  task :programs do
    Build.configure(Build.programs_dir, "ext/programs/extconf.rb")
    Build.make(Build.programs_dir, "install")
  end

  Rubies.others.each do |ruby|
    desc "Compile the extension for Ruby #{ruby.version}"
    task ruby.series do
      dir = Build.extension_dir(ruby)
      ruby.provide_compiler
      Build.configure(dir, extconf, ruby)
      Build.make(dir, ruby: ruby)
      Build.make(dir, "install", "sitearchdir=../../../../#{Build.extension_lib(ruby)}", "target_prefix=", ruby: ruby)
    end
  end

  desc "Compile the extension for the other Rubies"
  task rubies: Rubies.others.map(&:series)
end

CLOBBER.include("libexec", "lib/rrtrace/native", "tmp")
