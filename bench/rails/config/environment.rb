# frozen_string_literal: true

# A small blog on the whole of Rails' usual stack. It keeps its database and its other files in the current folder.
ENV["RAILS_ENV"] = "production"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "action_view/railtie"

ENV["DATABASE_URL"] = "sqlite3:#{File.expand_path("blog.sqlite3")}"

class Blog < Rails::Application
  config.root = File.expand_path("..", __dir__)
  config.load_defaults "7.2"
  config.eager_load = true
  config.enable_reloading = false
  config.secret_key_base = "0" * 64
  config.logger = ActiveSupport::Logger.new(File::NULL)
  config.log_level = :info
  config.cache_store = :memory_store
  config.hosts.clear
end

Blog.initialize!
Blog.routes.draw { resources :posts, only: %i[index show] }
require_relative "seeds" unless Post.table_exists?
