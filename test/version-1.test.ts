// What format version 1 stored still opens. See fixtures/version-1/README.md.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { htmlReport } from "tickgap";
import { expect, it } from "vitest";
import { contentsOf, expectRefusal, ROOT, scratchFolder, tickgapJson } from "./support/cli.js";

const WALK = "split --scene walk.mjs --policy walker.mjs --schedule fixed:60ms --seeds 1..18";

function stored() {
  const cwd = scratchFolder();
  cpSync(join(ROOT, "test/fixtures/version-1"), cwd, { recursive: true });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  const replace = (name, from, to) => writeFileSync(join(cwd, name), read(name).replace(from, to));
  return { cwd, read, replace };
}

/** The same figures, but for the last bits. */
const alike = (value) =>
  JSON.parse(JSON.stringify(value), (_, each) => (typeof each === "number" ? expect.closeTo(each, 9) : each));

it("plays a model, and passes a recording through the gate", async () => {
  const { cwd } = stored();
  const played = await tickgapJson("play --scene deadly-corridor --policy model.safetensors --seeds 1..5", {
    cwd,
  });
  expect(played.totals.ticks).toBeGreaterThan(100);
  expect((await tickgapJson("fidelity recording.jsonl", { cwd })).passed).toBe(true);
});

it("reads a result back to its own figures, and sizes a study from it", async () => {
  const { cwd, read } = stored();
  const { splits } = JSON.parse(read("result/result.json"));
  const analyze = "analyze result/episodes.csv --metric miss --lower-is-better --margin 10 --unit game";
  expect((await tickgapJson(analyze, { cwd })).splits).toMatchObject(alike(splits));
  expect((await tickgapJson("study size result", { cwd })).pilotSeeds).toBe(18);
});

it.each([
  ["result", /walker needs both a speed-up and retraining/],
  ["study-result", /Of 1 preregistered claim, 1 is supported/],
])("makes a page from %s", async (folder, finding) => {
  const { "report.html": page } = await htmlReport(JSON.parse(stored().read(`${folder}/result.json`)));
  expect(page).toMatch(finding);
  expect(page).not.toMatch(/NaN|undefined/);
});

it("keeps a result from a rerun under the new unit, and plays it again under its own", async () => {
  const { cwd, read } = stored();
  const before = contentsOf(join(cwd, "result"));
  await expectRefusal(`${WALK} --out result`, /the result of another plan: it differs in unit/, { cwd });
  expect(contentsOf(join(cwd, "result"))).toEqual(before);
  await tickgapJson(`${WALK} --out result --unit game`, { cwd });
  expect(read("result/episodes.csv")).toBe(before["episodes.csv"]);
});

it.each([
  [WALK, "unfinished"],
  ["split --scene deadly-corridor --policy original --seeds 1..10", "unfinished-bundled"],
  ["study run study.yaml", "unfinished-study"],
])("resumes %s from its finished episodes", async (command, out) => {
  const { cwd, read, replace } = stored();
  replace(`${out}/unfinished.jsonl`, /"decisions":\d+(?=[^\n]*\n$)/, '"decisions":4321');
  await tickgapJson(`${command} --out ${out}`, { cwd });
  await tickgapJson(`${command} --out fresh`, { cwd });
  const fresh = read("fresh/episodes.csv").split("\n");
  const others = read(`${out}/episodes.csv`)
    .split("\n")
    .filter((line, index) => line !== fresh[index]);
  expect(others.length).toBeGreaterThan(0);
  expect(others.filter((line) => !line.includes(",4321,"))).toEqual([]);
});

it("does not resume a run whose import has changed", async () => {
  const { cwd, replace } = stored();
  replace("stride.mjs", "0.75", "0.5");
  await expectRefusal(`${WALK} --out unfinished`, /walker\.mjs plays seed 1 differently/, { cwd });
});

it("runs a frozen study as it was preregistered, with a notice, and adds to its ledger", async () => {
  const { cwd, read, replace } = stored();
  const [record, ledger] = [read("study.frozen.json"), read("ledger.jsonl")];
  const { study, unit, warnings } = await tickgapJson("study run study.yaml --ledger ledger.jsonl", { cwd });
  expect(study).toMatchObject(alike(JSON.parse(read("study-result/result.json")).study));
  expect([unit, warnings[0]]).toEqual(["game", expect.stringMatching(/frozen in format version 1/)]);
  expect(read("ledger.jsonl").slice(ledger.length).split("\n")).toHaveLength(3);
  await tickgapJson("study freeze study.yaml", { cwd });
  expect(read("study.frozen.json")).toBe(record);
  replace("walker.mjs", "stride *", "2 * stride *");
  await expectRefusal("study run study.yaml", /changed since it was frozen, in walker\.mjs/, { cwd });
});
