# frozen_string_literal: true

module Rrtrace
  module Rails
    # Globs for the application's own files.
    module OwnCode
      # bin/ is at the bottom of every stack, and would be the nearest line to all that happens in gems.
      OTHERS = %w[bin log node_modules public storage tmp vendor].freeze

      class << self
        def of_application(root)
          folders = root.children.select { |child| child.directory? && own?(child) }.map { |child| escape(child.basename) }
          "#{escape(root)}/{#{folders.sort.join(",")}}/**"
        end

        # `item` is an engine's class, a gem's name or a folder.
        def of(item, root) = "#{escape(folder_of(item, root))}/**"

        private

        def own?(folder)
          name = folder.basename.to_s
          !OTHERS.include?(name) && !name.start_with?(".") && ::Gem.path.none? { |home| "#{home}/".start_with?("#{folder}/") }
        end

        def folder_of(item, root)
          return item.root if Class === item && item < ::Rails::Engine # steep:ignore

          installed = ::Gem.loaded_specs[item.to_s] and return installed.full_gem_path # steep:ignore NoMethod
          folder = root.join(item.to_s)
          folder.directory? ? folder : raise(UsageError, "config.rrtrace.own: #{item.inspect} is not an engine, a gem of the bundle or a folder")
        end

        def escape(path) = path.to_s.chomp("/").gsub(/[\\*?\[\]{},]/) { |special| "\\#{special}" }
      end
    end
  end
end
