# frozen_string_literal: true

ActiveRecord::Migration.verbose = false
ActiveRecord::Schema.define do
  create_table(:authors) { |table| table.string :name }
  create_table(:posts) do |table|
    table.string :title
    table.text :body
    table.datetime :published_at
    table.references :author
  end
end
[Author, Post].each(&:reset_column_information)

Post.transaction do
  authors = Array.new(5) { |number| Author.create!(name: "Author #{number} & Co.") }
  40.times do |number|
    Post.create!(title: "On <topic> #{number}", body: "Words about it. " * (20 + number),
      published_at: Time.utc(2020, 1, 1) + number.days, author: authors[number % 5])
  end
end
