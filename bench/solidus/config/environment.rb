# frozen_string_literal: true

# The least that hosts Solidus: its admin pages and its API. The database is shop.sqlite3 in the current folder.
ENV["RAILS_ENV"] = "production"
ENV["DATABASE_URL"] = "sqlite3:#{File.expand_path("shop.sqlite3")}"
require "rails"
require "solidus_core"
require "solidus_api"
require "solidus_backend"

class Shop < Rails::Application
  config.root = File.expand_path("..", __dir__)
  config.load_defaults "8.0"
  config.eager_load = true
  config.enable_reloading = false
  config.secret_key_base = "0" * 64
  config.logger = ActiveSupport::Logger.new(File::NULL)
  config.log_level = :info
  config.cache_store = :memory_store
  config.hosts.clear
  config.action_mailer.perform_deliveries = false
  config.active_job.queue_adapter = :inline
  config.active_storage.service_configurations = {local: {service: "Disk", root: File.expand_path("storage")}}
  config.active_storage.service = :local
  config.active_storage.variant_processor = :mini_magick
  # Pages link to their style sheets and scripts, but nothing fetches them, so they are not built.
  config.assets.compile = false
  config.assets.unknown_asset_fallback = true
  config.active_support.report_deprecations = false
end

Spree.load_defaults Spree.solidus_version
Spree.config do |config|
  config.image_attachment_module = "Spree::Image::PaperclipAttachment"
  config.taxon_attachment_module = "Spree::Taxon::PaperclipAttachment"
end

Shop.initialize!
