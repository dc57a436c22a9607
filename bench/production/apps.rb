# frozen_string_literal: true

module Production
  # The first page is the heavy one. `own` gives the folders of the application's own code, inside its bundle.
  App = Struct.new(:folder, :pages, :own, :warming_passes, :target, :least_queries, keyword_init: true) do
    def root = File.expand_path("../#{folder}", __dir__)

    def only = [File.join(root, "app"), *own.call].map { |dir| "#{dir}/**/*" }
  end

  APPS = {
    "solidus" => App.new(folder: "solidus", warming_passes: 30, target: 1.02, least_queries: 50,
      pages: %w[/admin/orders/R100/edit /api/products /admin/users],
      own: -> { Gem.loaded_specs.values.select { |spec| spec.name.start_with?("solidus_") }.flat_map { |spec| %w[app lib].map { |dir| File.join(spec.full_gem_path, dir) } } }),
    "blog" => App.new(folder: "rails", warming_passes: 100, target: 1.03, least_queries: 1, pages: %w[/posts /posts/3], own: -> { [] })
  }.freeze

  API_KEY = "Bearer bench"
  SLOWER_THAN = Float(ENV.fetch("SLOWER_THAN", 0.5))
end
