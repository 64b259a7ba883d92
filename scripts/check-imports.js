// Fails when a folder of src/ imports one that stands above it or beside it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize, sep } from "node:path";

const LAYERS = [
  ["cli"],
  ["report"],
  ["study"],
  ["live"],
  ["catalog"],
  ["http", "python"],
  ["switch", "theory"],
  ["decider"],
  ["doom", "conveyor"],
  ["emulator"],
  ["stats"],
  ["io"],
  ["engine"],
];

// These stand lower in the list, but their importer must not know of them.
const UNKNOWN_TO = { decider: ["doom", "conveyor"], switch: ["doom", "conveyor"] };

const root = process.argv[2] ?? "src";
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));
const faults = [];

for (const file of readdirSync(root, { recursive: true })) {
  if (!file.endsWith(".ts") || file === "index.ts") continue;
  const [folder] = file.split(sep);
  if (layerOf(folder) < 0) faults.push(`${file}: its folder has no place in the import order`);
  const source = readFileSync(join(root, file), "utf8");
  for (const [, path] of source.matchAll(/(?:from|import)\s*\(?\s*["`](\.[^"`]+)["`]/g)) {
    const [target] = normalize(join(dirname(file), path)).split(sep);
    if (target !== folder && (layerOf(target) <= layerOf(folder) || UNKNOWN_TO[folder]?.includes(target))) {
      faults.push(`${file}: ${folder} may not import ${target}`);
    }
  }
}

for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
