# frozen_string_literal: true

require "rake/extensiontask"
require_relative "support/build"

Rake::ExtensionTask.new("rrtrace") do |extension|
  extension.lib_dir = Build.extension_lib(Rubies.current)
  extension.extra_sources = FileList["{core,ext}/**/*.{c,h}"]
  extension.extra_options = []
end
file "#{Build.extension_dir(Rubies.current)}/Makefile" => Build.settings

desc "Compile the extension and the programs"
task compile: "compile:programs"

namespace :compile do
  desc "Compile the collector programs into libexec/"
  task(:programs) { Build.programs }

  Rubies.others.each do |ruby|
    desc "Compile the extension for Ruby #{ruby.version}"
    task(ruby.series) { Build.extension(ruby) }
  end

  desc "Compile the extension for the other Rubies"
  task rubies: Rubies.others.map(&:series)
end

CLOBBER.include("libexec", "lib/rrtrace/native", "tmp")
