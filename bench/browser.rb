# frozen_string_literal: true

# The browser window in a real Chromium: the time from a turn of the wheel to the picture that answers it, on loopback
# and through a slow link. SPANS=10 (millions) makes the trace smaller.
require_relative "support/bench"
require_relative "../test/support/chromium"
require_relative "../test/support/relay"

SPANS = Float(ENV.fetch("SPANS", Bench.size("100", "0.2"))) * 1e6
TURNS = Bench.size(120, 6)

# Each turn waits until the window has been still, so the next picture can only be its answer. Then the wheel turns
# at every frame of the screen for two seconds, and the pictures are counted.
SWEEP = <<~JS
  const [turns, done] = arguments, canvas = document.querySelector("canvas"), screen = canvas.getContext("2d");
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), put = screen.putImageData;
  const turn = (deltaY) => canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: 500, clientY: 300 }));
  let pictures = 0, drawnAt = performance.now(), onPicture = () => {};
  screen.putImageData = (...words) => { put.apply(screen, words); pictures++; drawnAt = performance.now(); onPicture(); };
  (async () => {
    const times = [];
    for (let i = 0; i < turns; i++) {
      while (performance.now() - drawnAt < 250) await pause(50);
      const began = performance.now();
      await new Promise((resolve) => { onPicture = resolve; turn(i < turns / 2 ? -100 : 100); });
      times.push(drawnAt - began);
    }
    pictures = 0;
    for (const began = performance.now(); performance.now() - began < 2000; await new Promise(requestAnimationFrame)) turn(-10);
    done([times, pictures / 2]);
  })();
JS

def record
  spans = lambda do |rounds|
    Bench.under("rrtrace", Bench.workload("fib"), env: {"ROUNDS" => rounds.to_s}).call
    Bench.report(Bench.path("t.rrtrace"))["methods"].sum { |row| row["calls"] }
  end
  spans.call((SPANS / spans.call(1)).ceil)
end

def sweep(browser, address, scale, delay)
  relay = Relay.new(address.port, delay:) if delay > 0
  page = browser.create_page
  page.set_viewport(width: 1440, height: 860, scale_factor: scale)
  page.go_to(address.dup.tap { |copy| copy.port = relay.port if relay }.to_s)
  sleep 0.1 until page.evaluate("document.querySelector('canvas').width") == 1440 * scale
  page.timeout = 600
  times, rate = page.evaluate_async(SWEEP, 600, TURNS)
  [times.sort[times.size / 2], times.sort[times.size * 95 / 100], rate]
ensure
  page&.close
  relay&.close
end

spans = record
IO.popen([RbConfig.ruby, Bench::EXE, "view", Bench.path("t.rrtrace"), "--renderer", "browser", {err: %i[child out]}]) do |viewer|
  address = URI(viewer.gets[/http\S+/])
  browser = Chromium.open(1440, 860)
  rows = [[1, 0], [2, 0], [1, 0.05]].map do |scale, delay|
    median, slow, rate = sweep(browser, address, scale, delay)
    Bench.target("scale #{scale}, loopback: input to picture, median ms", median, at_most: 33) if delay.zero?
    [scale, "#{(delay * 1000).round} ms", Bench.duration(median / 1e3), Bench.duration(slow / 1e3), rate.round]
  end
  Bench.table("The browser window, at #{(spans / 1e6).round} million spans",
    ["screen's scale", "delay each way", "input to picture, median", "95th percentile", "pictures a second"], rows)
ensure
  browser&.quit
  Process.kill(:TERM, viewer.pid)
end
