// Loads a file in the trace engine of Chrome's DevTools, and prints the events that it would draw as JSON.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const [cache, file] = process.argv.slice(2);
const engine = `${cache}/readers/node_modules/@paulirish/trace_engine`;
await import(pathToFileURL(`${engine}/analyze-trace.mjs`)); // it supplies what Node lacks of a browser
const { TraceModel } = await import(pathToFileURL(`${engine}/models/trace/trace.js`));

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(fs.readFileSync(file, "utf8")).traceEvents);
const { Renderer } = model.parsedTrace().data;

const slices = [];
for (const [pid, { threads }] of Renderer.processes) {
  for (const [lane, thread] of threads) {
    for (const event of thread.entries.filter((entry) => Renderer.entryToNode.has(entry))) {
      const [start, duration] = [event.ts, event.dur ?? 0].map((time) => Math.round(time * 1000));
      slices.push({ name: event.name, category: event.cat, start, duration, lane, lane_name: thread.name, pid, args: event.args ?? {} });
    }
  }
}
console.log(JSON.stringify({ slices }));
