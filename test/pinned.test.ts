// The JSON of every command that repeats. After a change that is meant, write it anew with UPDATE_PINS=1.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, scratchFolder, tickgapJson } from "./support/cli.js";

const CORRIDOR = "--scene deadly-corridor --seeds 1..6";
const PLANNER = `export const policy = (offset) => ({
  [Symbol.for("tickgap.chunk")]: true,
  actions: [0, 1, 2, 3, 4, 5].map((step) => Math.sign(offset) * Number(step < Math.abs(offset))),
});`;

const COMMANDS = {
  split: [
    "split --policy original big=ranked@fixed:50ms --schedule latency.csv --baseline original --seeds 1..6",
  ],
  sweep: [`sweep ${CORRIDOR} --schedule latency:latency.csv,cap=90ms bursty:10% --budget-ticks 3`],
  cure: [
    "cure --policy original big=ranked@fixed:50ms --schedule latency.csv --seeds 1..6",
    "cure --scene walk.mjs --policy planner.mjs --on-skip idle --schedule fixed:90ms --margin 2 --seeds 1..6",
  ],
  export: [`export ${CORRIDOR} --policy original --schedule fixed:50ms`],
  play: ["play --scene walk.mjs --policy walker.mjs,hold=1 --schedule skip:3 --lag 2 --seeds 1..6"],
  explain: [`explain ${CORRIDOR} --kinds 2`],
  train: ["train --scene deadly-corridor --seeds 1..10 --steps 20 --dagger-rounds 1 --dagger-games 3"],
  analyze: ["analyze episodes.csv --margin 10"],
  schedule: ["schedule converted:latency:latency.csv,inflight=2,scale=2"],
  conveyor: ["conveyor --policy original teacher --delay 380ms latency.csv --parts 60 --seeds 1..5"],
  fidelity: ["fidelity"],
  verify: ["verify"],
  deferral: ["deferral --seeds 1..5 --per-game 3 --error-rate 10%"],
  switch: [`switch ${CORRIDOR} --think-time 200ms --scan 1s`],
  bounds: ["bounds --schedule fixed:60ms"],
  bias: [`bias ${CORRIDOR} --runs 2 --skip-at 5`],
  study: ["study freeze study.yaml", "study run study.yaml --out pilot", "study size pilot"],
};

/** The last bits may differ between versions of Node, and so may those of the packages. */
const steady = (key, value) =>
  key === "packages" ? undefined : typeof value === "number" ? Number(value.toPrecision(10)) : value;

it.each(Object.entries(COMMANDS))("%s gives its pinned result", async (name, commands) => {
  const cwd = scratchFolder();
  cpSync(join(ROOT, "examples"), cwd, { recursive: true });
  for (const file of ["walk.mjs", "walker.mjs", "stride.mjs"])
    cpSync(join(ROOT, "test/fixtures/version-1", file), join(cwd, file));
  writeFileSync(join(cwd, "planner.mjs"), PLANNER);
  const study = join(cwd, "study.yaml");
  writeFileSync(study, readFileSync(study, "utf8").replace("880099", "880005"));
  const results = [];
  for (const command of commands) results.push(await tickgapJson(command, { cwd }));
  const [path, found] = [join(ROOT, `test/fixtures/pinned/${name}.json`), JSON.stringify(results, steady, 1)];
  if (process.env.UPDATE_PINS) writeFileSync(path, `${found}\n`);
  expect(JSON.parse(found)).toEqual(JSON.parse(readFileSync(path, "utf8")));
});
