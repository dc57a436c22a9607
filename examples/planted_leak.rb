# frozen_string_literal: true

# One leak among two caches and much garbage, for docs/memory.md.
class Shop
  def initialize
    @prices = {}
    @pages = {}
    @audit = []
  end

  # It fills, and then stays as it is.
  def price(product) = @prices[product] ||= "#{product}.00".rjust(400)

  # It drops its oldest entry for each new one.
  def page(order)
    @pages.shift if @pages.size == 20_000
    @pages[order] = "<p>#{order}</p>".center(300)
  end

  def audit(order) = @audit << "order #{order} was placed".ljust(200)

  def receipt(order) = Array.new(5) { |line| "#{order}: #{line}" }.join("\n")

  def place(order)
    price(order % 20_000)
    page(order)
    audit(order)
    receipt(order)
  end
end

SHOP = Shop.new
200_000.times { |order| SHOP.place(order) }
