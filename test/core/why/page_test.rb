# frozen_string_literal: true

require "test_helper"
require_relative "../../support/chromium"
require_relative "../../support/sketch"

# The page of `why --html`, in a real Chromium.
class WhyPageTest < SketchCase
  MARKUP = %(遅い</summary><script>document.title = "broken"</script><img src=x>"' onmouseover=x &amp;)

  def before_teardown
    @chromium&.quit
    super
  end

  def save(file, group, ms)
    script("saved/#{file}.rrtrace", events: "samples") do
      span(group, unit: "job") do
        sample(ms, "Import#run /app/import.rb:2", "Import##{MARKUP} /app/<b>.rb:7")
        2.times { span("sql.active_record", ms, stack: stack("Import#run /app/import.rb:3"), args: {sql: MARKUP}) && sample(ms / 2, "Import#run /app/import.rb:4") }
      end
    end
  end

  def test_the_page_shows_the_table_and_each_unit_and_keeps_text_as_text
    [100, 200, 300].each { |ms| save("slow#{ms}", "Import", ms) }
    save("<i>", MARKUP, 20)
    assert_empty text("why", "saved", "--html", "why.html", "--limit", "3")
    page = (@chromium = Chromium.open(1200, 800)).create_page
    page.go_to("file://#{path("why.html")}")
    all = ->(selector, value) { page.evaluate("[...document.querySelectorAll(#{JSON.generate(selector)})].map((node) => #{value})") }

    assert_equal ["Why it was slow", [], 0o600], [page.title, all.call("script, img, [onmouseover]", "node.tagName"), File.stat(path("why.html")).mode & 0o777]
    assert_equal 1, page.network.traffic.size
    assert_equal ["Import", MARKUP], all.call("#groups b", "node.textContent")
    assert_equal ["Import took 1.20 s", "Import took 800 ms", "#{MARKUP} took 80.0 ms"], all.call("summary", "node.textContent.split(':')[0]")
    assert_equal [true, false, false], all.call("details", "node.open")
    assert_equal [[MARKUP, MARKUP]], all.call("details[open] .waterfall td:first-child", "[node.textContent, node.title]")
    # The two queries begin at a quarter and end at seven eighths.
    from, width = all.call("details[open] .waterfall path", "[node.getBBox().x, node.getBBox().width]").first
    assert_equal 250, from
    assert_in_delta 625, width, 2
    boxes = all.call("details[open] .flame div", "[node.textContent, Math.round(100 * node.offsetWidth / node.parentNode.offsetWidth)]")
    assert_equal [["Import#run", 50], ["Import##{MARKUP}", 25]], boxes

    page.css("#groups a").last.click
    wait_until("the link to open its unit") { all.call("details", "node.open") == [true, false, true] }
  end
end
