# frozen_string_literal: true

# A small shop to look at in the timeline. Three workers serve requests with the standard library's YAML, ERB,
# JSON and Zlib, wait for a pretend database and compete for the GVL, while the garbage collector cuts in.
# One request is far slower than the others: `rrtrace explain FILE 'Shop#handle'` tells why.
require "erb"
require "json"
require "tmpdir"
require "yaml"
require "zlib"

Product = Struct.new(:id, :name, :cents, :tags)

# The products, which are read from their file again once in a hundred requests.
class Catalog
  def self.write(path, size)
    random = Random.new(1)
    words = %w[oak brass linen copper walnut wool slate amber]
    rows = Array.new(size) do |id|
      {"id" => id, "name" => "#{words.sample(random: random)} lamp", "cents" => random.rand(9000), "tags" => words.sample(3, random: random)}
    end
    File.write(path, JSON.pretty_generate(rows))
  end

  def initialize(path)
    @path = path
    @products = reload
  end

  def page(number)
    @products = reload if number % 100 == 40
    @products.rotate(number * 7).first(12)
  end

  private

  def reload = YAML.safe_load_file(@path).map { |row| Product.new(*row.values) }
end

class Database
  def stock(products)
    sleep 0.004 + products.first.id % 5 * 0.002
    products.to_h { |product| [product.id, product.cents % 17] }
  end
end

class Page
  include ERB::Util

  TEMPLATE = <<~HTML
    <ul>
    <% @products.each do |product| -%>
      <li><%= h product.name %>, <%= price(product) %>, <%= @stock[product.id] %> left</li>
    <% end -%>
    </ul>
  HTML

  def initialize(products, stock)
    @products = products
    @stock = stock
  end

  def to_html = ERB.new(TEMPLATE, trim_mode: "-").result(binding)

  def to_feed = YAML.dump(@products.map { |product| product.to_h.transform_keys(&:to_s) })

  def price(product) = format("$%d.%02d", *product.cents.divmod(100))
end

class Shop
  def initialize(dir)
    Catalog.write(File.join(dir, "catalog.yml"), 600)
    @catalog = Catalog.new(File.join(dir, "catalog.yml"))
    @database = Database.new
    @log = File.join(dir, "access.log")
  end

  def handle(request)
    products = @catalog.page(request)
    page = Page.new(products, @database.stock(products))
    body = Zlib.deflate(page.to_html + page.to_feed)
    log(request, body)
    body.bytesize
  end

  def log(request, body) = File.write(@log, "#{JSON.generate(request: request, bytes: body.bytesize)}\n", mode: "a")

  def serve(count)
    requests = Queue.new(1..count).close
    workers = Array.new(3) do |number|
      Thread.new do
        Thread.current.name = "worker #{number + 1}"
        work(requests)
      end
    end
    workers.sum(&:value)
  end

  def work(requests)
    sent = 0
    while (request = requests.pop)
      sent += handle(request)
    end
    sent
  end
end

requests = Integer(ARGV.fetch(0, 90))
bytes = Dir.mktmpdir("shop") { |dir| Shop.new(dir).serve(requests) }
puts "Served #{requests} requests, #{bytes / 1024} KiB."
