# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/chromium"
require_relative "../support/relay"
require_relative "support/live"

# The window in a real Chromium.
class BrowserTest < TestCase
  include Live

  # A name that is markup, and not ASCII.
  NAME = "遅い</script><b>🐢"

  def record = api(<<~RUBY)
    def early = sleep(0.05)
    Rrtrace.trace(output: "t.rrtrace", events: :calls) { early; Rrtrace.span(#{NAME.dump}) { early } }
  RUBY

  def address_of(program) = wait_until("the address") { program.err[%r{\Arrtrace: the window is at (http://127\.0\.0\.1:\d+/\h{32})\n}, 1] }

  def chromium = @chromium ||= Chromium.open(800, 500)

  def page = @page ||= chromium.create_page.tap { |tab| tab.set_viewport(width: 800, height: 500, scale_factor: 1) }

  def before_teardown
    @chromium&.quit
    @relay&.close
    viewers.each { |pid| Process.kill(:TERM, pid) }
    super
  end

  def shown(tab = page)
    tab.screenshot(path: path("page.png"))
    picture("page.png")
  end

  def shown_where(what) = wait_until(what) { shown.then { |seen| seen if yield(seen) } }

  def await_title(pattern, tab = page) = wait_until("the title #{pattern.inspect}") { tab.title.match?(pattern) }

  def await_notice(pattern) = wait_until("the notice #{pattern.inspect}") { page.at_css("p").text.match?(pattern) }

  # By the DevTools protocol's bits for modifiers.
  def command_key(letter, modifiers: 4, **more)
    page.command("Input.dispatchKeyEvent", type: "keyDown", key: letter, code: "Key#{letter.upcase}", modifiers:, **more)
  end

  def wheel(x, y, delta_x: 0, delta_y: 0, modifiers: 0)
    page.command("Input.dispatchMouseEvent", type: "mouseWheel", x:, y:, deltaX: delta_x, deltaY: delta_y, modifiers:)
  end

  def test_a_saved_trace_is_shown_and_follows_the_user
    record
    viewer = launch(RUBY, EXE, "view", "t.rrtrace", "--renderer", "browser")
    address = URI(address_of(viewer))
    @relay = Relay.new(address.port)
    address.port = @relay.port
    page.go_to(address.to_s)

    assert_draws_as_a_screenshot
    assert_finds_and_copies
    assert_zooms_by_a_pinch
    assert_outlasts_a_reload_and_a_dropped_connection
    assert_follows_the_screens_scale
    assert_equal [address.to_s], page.network.traffic.map(&:url).grep_v(/\Adata:/).uniq
    assert_moves_to_another_tab(address.to_s)

    command_key("q", modifiers: 2)
    await_notice(/has been closed/)
    assert_equal 1, succeed(viewer.finish).err.lines.size
  end

  def test_a_live_trace_needs_no_display
    program = start(TICKING, "--renderer", "browser", on: {})
    page.go_to(address_of(program))
    await_title(/program.rb \(live\)\z/)
    first = shown_where("calls") { |seen| seen.own_code_in_row(FIRST_ROW - 7) > 20 }
    shown_where("more calls") { |seen| seen != first }
    ticks = Integer(finish(program).out)
    await_title(/program.rb\z/)
    command_key("s")
    command_key("q")
    wait_until("the window to end") { viewers.empty? }
    assert_equal ticks, calls(report(saved_traces.fetch(0)), "Object#tick")
  end

  private

  # The fonts differ, so this compares a row that has no text.
  def assert_draws_as_a_screenshot
    succeed(rrtrace("view", "t.rrtrace", "--screenshot", "shot.png", "--size", "800x500"))
    row = ->(seen) { (0...800).map { |x| seen.at(x, FIRST_ROW - 8) } }
    expected = row.call(picture("shot.png"))
    seen = shown_where("the screenshot's row") { |picture| row.call(picture) == expected }
    assert_operator seen.own_code_in_row(FIRST_ROW - 8), :>, 100
    assert_operator seen.own_code_in_row(FIRST_ROW), :<, seen.own_code_in_row(FIRST_ROW - 8), "there is no label"
  end

  def assert_finds_and_copies
    command_key("f")
    page.command("Input.imeSetComposition", text: "遅", selectionStart: 1, selectionEnd: 1)
    page.command("Input.insertText", text: "遅い")
    page.keyboard.type(:enter)
    await_title(/ - #{Regexp.escape(NAME)}\z/o)
    assert_nil page.at_css("b")

    page.keyboard.type(:escape, :escape)
    page.mouse.click(x: 200, y: FIRST_ROW)
    await_title(/Object#early\z/)
    wait_until("something to copy") { page.at_css("textarea").value.start_with?("Object#early") }
    command_key("c", commands: ["copy"])
    chromium.command("Browser.grantPermissions", permissions: ["clipboardReadWrite"], browserContextId: page.context_id)
    assert_match(/\AObject#early .*program.rb:1\z/, page.evaluate_async("navigator.clipboard.readText().then(arguments[0])", 30))
  end

  def assert_zooms_by_a_pinch
    20.times { wheel(200, FIRST_ROW, delta_y: -8, modifiers: 2) }
    shown_where("one call across the lanes") { |seen| seen.own_code?(5, FIRST_ROW - 6) && seen.own_code_in_row(FIRST_ROW - 6) > 400 }
    assert_equal 1, page.evaluate("visualViewport.scale")
  end

  def assert_outlasts_a_reload_and_a_dropped_connection
    page.refresh
    await_title(/Object#early\z/)
    @relay.drop
    await_notice(/no connection/)
    await_notice(/\A\z/)
    page.keyboard.type("m")
    shown_where("the light theme") { |seen| seen.at(3, 3).sum > 600 }
  end

  def assert_follows_the_screens_scale
    page.set_viewport(width: 700, height: 400, scale_factor: 2)
    wait_until("twice the pixels") { page.evaluate("(c => [c.width, c.height, c.offsetWidth])(document.querySelector('canvas'))") == [1400, 800, 700] }
  end

  def assert_moves_to_another_tab(address)
    other = chromium.create_page
    other.go_to(address)
    await_title(/Object#early\z/, other)
    await_notice(/another tab/)
    other.close
    page.mouse.click(x: 5, y: 5)
    await_notice(/\A\z/)
  end
end
