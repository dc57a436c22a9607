// Imports a file with speedscope's own code and prints each profile's frames as JSON. A file in speedscope's
// format is checked against its schema first.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

const [cache, file] = process.argv.slice(2);
const release = `${cache}/readers/node_modules/speedscope/dist/release`;

if (file.endsWith(".speedscope.json")) {
  const ajv = new (require(`${cache}/readers/node_modules/ajv`))({ strict: false });
  const [schema, data] = [`${release}/file-format-schema.json`, file].map((name) => JSON.parse(fs.readFileSync(name, "utf8")));
  if (!ajv.validate(schema, data)) throw new Error(ajv.errorsText());
}

// The package holds only the page's bundle. Its last statement draws the page; hand over the importer instead.
const bundle = fs.readFileSync(fs.globSync(`${release}/speedscope-*.js`)[0], "utf8");
const [, importer] = bundle.match(/async function (\w+)\(\w,\w\)\{return\(await \w+\)\.importProfilesFromArrayBuffer/);
const headless = `${bundle.slice(0, bundle.lastIndexOf("console.log(`speedscope v"))} return ${importer} })()`;

const anything = new Proxy(function () {}, {
  get: (_, key) => (key === Symbol.toPrimitive ? () => "" : anything),
  apply: () => anything,
});
const location = { hash: "", protocol: "file:" };
Object.assign(globalThis, { window: globalThis, document: anything, matchMedia: anything, localStorage: {}, location });
const print = console.log;
console.log = () => {};

vm.runInThisContext(headless)(path.basename(file), new Uint8Array(fs.readFileSync(file)).buffer).then((group) => {
  const profiles = group.profiles.map((profile) => {
    const frames = new Map();
    profile.forEachFrame((frame) =>
      frames.set(frame, { name: frame.name, file: frame.file, line: frame.line, total: frame.getTotalWeight(), self: frame.getSelfWeight(), calls: 0 }));
    profile.forEachCall((node) => frames.get(node.frame).calls++, () => {});
    return { name: profile.getName(), frames: [...frames.values()] };
  });
  print(JSON.stringify(profiles));
});
