// Fails when a folder of src/ imports one that stands above it or beside it, or when files import each other in a circle.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";

const LAYERS = [
  ["cli"],
  ["commands"],
  ["report"],
  ["experiment"],
  ["run"],
  ["live"],
  ["loaders"],
  ["schedules", "worlds"],
  ["switch", "theory"],
  ["forecaster"],
  ["decider"],
  ["doom", "conveyor"],
  ["emulator"],
  ["stats"],
  ["io"],
  ["engine"],
];

// These stand lower in the list, but their importer must not know of them.
const WORLDS = ["doom", "conveyor", "theory"];
const UNKNOWN_TO = Object.fromEntries(
  ["experiment", "run", "loaders", "schedules", "switch", "forecaster", "decider"].map((folder) => [
    folder,
    WORLDS,
  ]),
);

const root = process.argv[2] ?? "src";
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const faults = [];

/** By file, the files that it imports. An import of types or on demand counts too. */
const imports = new Map();
for (const file of readdirSync(root, { recursive: true })) {
  if (!file.endsWith(".ts") || ["index.ts", "testing.ts"].includes(file)) continue;
  const paths = readFileSync(join(root, file), "utf8").matchAll(/(?:from|import)\s*\(?\s*"(\.[^"]+)"/g);
  imports.set(
    file,
    [...paths].map(([, path]) => normalize(join(dirname(file), path)).replace(/(\.js)?$/, ".ts")),
  );
}

for (const [file, targets] of imports) {
  const [folder] = file.split(sep);
  if (layerOf(folder) < 0) faults.push(`${file}: its folder has no place in the import order`);
  for (const [target] of targets.map((path) => path.split(sep))) {
    if (target !== folder && (layerOf(target) <= layerOf(folder) || UNKNOWN_TO[folder]?.includes(target)))
      faults.push(`${file}: ${folder} may not import ${target}`);
  }
}

const visited = new Set();
function findCircles(file, trail) {
  if (trail.includes(file))
    faults.push(`A circle: ${[...trail.slice(trail.indexOf(file)), file].join(" → ")}`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const target of new Set(imports.get(file))) findCircles(target, [...trail, file]);
}
for (const file of imports.keys()) findCircles(file, []);

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
