# frozen_string_literal: true

require "tsort"

# Holds the C sources to the table of folders in the architecture page. A folder may include those that its row
# names, and whatever they may. Modules, which are a .c file with its .h, must not include each other in a circle.
class Layers
  PAGE = "docs/architecture.md"
  INCLUDE_PATH = %w[core ext/rrtrace visualizer].freeze
  VM = "ext/rrtrace/vm/"
  VERSION_CHECK = /^\s*#\s*(?:el)?if.*\b(?:RR_VM_(?!\w+_H$)|RUBY_|HAVE_RB_)|RUBY_API_VERSION/

  def initialize(root)
    @root = root
    @sources = Dir.glob("{#{INCLUDE_PATH.join(",")}}/**/*.{c,h}", base: root).to_h { |path| [path, read(path)] }
    @includes = @sources.transform_values { |text| text.scan(/^#include "(.+?)"/).flatten.filter_map { |name| resolve(name) } }
    @problems = []
    @allowed = {}
    read(PAGE).scan(%r{^\| `((?:#{INCLUDE_PATH.join("|")})[\w/]*)` \|.*\|(.*)\|$}) { |folder, uses| allow(folder, uses.scan(/`(.+?)`/).flatten) }
  end

  def problems = @problems + folder_problems + circles + version_checks

  private

  def read(path) = File.read(File.join(@root, path), encoding: "UTF-8")

  def resolve(name) = INCLUDE_PATH.map { |base| "#{base}/#{name}" }.find { |path| @sources.key?(path) }

  # A row names the others by the last parts of their paths, and means the nearest above it.
  def allow(folder, names)
    below = names.flat_map do |name|
      found = @allowed.keys.reverse.find { |known| known == name || known.end_with?("/#{name}") }
      @problems << "#{PAGE}: #{folder} uses #{name}, which is not above it in the table" unless found
      @allowed.fetch(found, [])
    end
    @allowed[folder] = [folder, *below].uniq
  end

  # The folders in sources/, window/ and platform/ are parts of those. Any other needs a row.
  def folder_of(path) = File.dirname(path).sub(%r{(/sources|/window|/platform)/.*}, '\1')

  def folder_problems
    @includes.flat_map do |path, headers|
      allowed = @allowed[folder_of(path)] or next "#{PAGE} has no row for #{folder_of(path)}"
      headers.reject { |header| allowed.include?(folder_of(header)) }.map { |header| "#{path} may not include #{header}" }
    end.uniq
  end

  def circles
    modules = Hash.new { |all, name| all[name] = [] }
    @includes.each { |path, headers| modules[path[..-3]].concat(headers.map { |header| header[..-3] }) }
    TSort.strongly_connected_components(modules.method(:each_key), ->(name, &block) { modules[name].each(&block) })
      .reject(&:one?).map { |names| "these include each other in a circle: #{names.sort.join(", ")}" }
  end

  def version_checks
    @sources.select { |path, text| !path.start_with?(VM) && text.match?(VERSION_CHECK) }
      .map { |path, _| "#{path} checks Ruby's version, which only #{VM} may" }
  end
end

if $PROGRAM_NAME == __FILE__
  problems = Layers.new(Dir.pwd).problems
  abort problems.join("\n") if problems.any?
end
