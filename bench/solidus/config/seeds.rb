# frozen_string_literal: true

# Makes the shop's database: Solidus's own seeds and sample shop, without its pictures, and some customers' orders.
require "bundler/setup"
require_relative "environment"
require "spree/sample"

ActiveRecord::Migration.verbose = false
[Spree::Core::Engine, Spree::Api::Engine].each { |engine| ActiveRecord::MigrationContext.new(engine.root.join("db/migrate").to_s).migrate }
ActiveRecord::Base.descendants.each(&:reset_column_information)

Spree::Core::Engine.load_seed
%w[payment_methods tax_categories tax_rates shipping_categories shipping_methods products taxons option_values
  product_option_types product_properties variants stock orders payments].each { |name| Spree::Sample.load_sample(name) }

Spree.user_class.create!(email: "admin@example.com", spree_api_key: "bench", spree_roles: [Spree::Role.find_by!(name: "admin")])

random = Random.new(1)
variants = Spree::Variant.order(:id).to_a
address = Spree::Address.first
20.times do |number|
  user = Spree.user_class.create!(email: "customer#{number}@example.com")
  order = Spree::Order.create!(number: "R#{100 + number}", user:, email: user.email, store: Spree::Store.default, ship_address: address, bill_address: address)
  variants.sample(3, random:).each { |variant| order.contents.add(variant) }
  order.payments.create!(payment_method: Spree::PaymentMethod::Check.first!)
  order.next! until order.can_complete?
  order.complete!
end

# Leaves the whole database in its one file.
ActiveRecord::Base.connection_pool.disconnect!
