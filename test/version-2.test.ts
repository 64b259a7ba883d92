// What format version 2 stored still opens. See fixtures/version-2/README.md.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { htmlReport, split } from "tickgap";
import { expect, it } from "vitest";
import { contentsOf, expectRefusal, ROOT, scratchFolder, tickgapJson } from "./support/cli.js";

const RUN = "--scene glide.mjs --policy planner.mjs --seeds 1..12";
const SPLIT = `split ${RUN} --schedule fixed:60ms latency:stalls.csv,inflight=3`;
const THEN = "--on-skip repeat --chunk-align elapsed";

function stored() {
  const cwd = scratchFolder();
  cpSync(join(ROOT, "test/fixtures/version-2"), cwd, { recursive: true });
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  /** Marks every finished episode, so that it shows whether it was played again. */
  const mark = (out) =>
    writeFileSync(
      join(cwd, out, "unfinished.jsonl"),
      read(`${out}/unfinished.jsonl`).replace(
        /"decisions":\d+(?=,"counts":[^\n]*"chunked":true}]])/g,
        '"decisions":4321',
      ),
    );
  return { cwd, read, mark };
}

const withoutDecisions = (csv) => csv.replace(/,40,\d+,/g, ",");

it.each([
  ["split-result", /planner needs both/],
  ["cure-result", /planner scores 77\.3, and the best cure is/],
  ["study-result", /Of 1 preregistered claim, 1 is supported/],
])("makes a page from %s", async (folder, finding) => {
  const { "report.html": page } = await htmlReport(JSON.parse(stored().read(`${folder}/result.json`)));
  expect(page).toMatch(finding);
  expect(page).not.toMatch(/NaN|undefined/);
});

it("plays a hindsight model as it did, in the folder of its result too", async () => {
  const { cwd, read } = stored();
  const before = read("hindsight-result/episodes.csv");
  const play =
    "play --scene deadly-corridor --policy hindsight.safetensors --schedule fixed:60ms --seeds 1..5";
  await tickgapJson(`${play} --out hindsight-result`, { cwd });
  expect(read("hindsight-result/episodes.csv")).toBe(before);
});

it("keeps a result from a rerun under other rules, and plays it again under its own", async () => {
  const { cwd, read } = stored();
  const before = ["split-result", "cure-result"].map((out) => contentsOf(join(cwd, out)));
  const command = `split ${RUN} --schedule fixed:60ms --out split-result`;
  await expectRefusal(`${command} --on-skip repeat`, /differs in chunkAlign/, { cwd });
  await expectRefusal(`cure ${RUN} --schedule stalls.csv ${THEN} --out cure-result`, /rules of play/, {
    cwd,
  });
  expect(["split-result", "cure-result"].map((out) => contentsOf(join(cwd, out)))).toEqual(before);
  await tickgapJson(`${command} ${THEN}`, { cwd });
  expect(read("split-result/episodes.csv")).toBe(before[0]["episodes.csv"]);
});

it("resumes a run with its waiting rule, alignment and order, also after another interruption", async () => {
  const { cwd, read, mark } = stored();
  mark("unfinished");
  await expectRefusal(`${SPLIT} --chunk-align played --out unfinished`, /differs in chunkAlign/, { cwd });
  const stop = new AbortController();
  process.chdir(cwd);
  const again = split(
    { scene: "glide.mjs", policy: "planner.mjs", seeds: "1..12", schedule: SPLIT.split(" ").slice(-2) },
    {
      out: "unfinished",
      threads: 1,
      signal: stop.signal,
      onProgress: ({ done }) => done === 70 && stop.abort(),
    },
  );
  await expect(again.finally(() => process.chdir(ROOT))).rejects.toThrow(/abort/i);

  const { warnings, plan } = await tickgapJson(`${SPLIT} --out unfinished`, { cwd });
  expect(withoutDecisions(read("unfinished/episodes.csv"))).toBe(
    withoutDecisions(read("finished-episodes.csv")),
  );
  expect(read("unfinished/episodes.csv")).toMatch(
    /^planner,"latency:stalls.csv,inflight=3",\d+,\d+,40,4321,/m,
  );
  expect(warnings.at(-1)).toMatch(/keeps --on-skip repeat and --chunk-align elapsed, and overtake=1/);
  expect(plan.options).toMatchObject({
    chunkAlign: "elapsed",
    schedule: ["fixed:60ms", expect.stringMatching(/overtake=1$/)],
  });
});

it("resumes a cure with the gains that it would have had", async () => {
  const { cwd, read } = stored();
  const gainsOf = ({ policies }) =>
    Object.fromEntries(policies.planner.cures.map(({ name, gain }) => [name, gain.estimate]));
  const resumed = await tickgapJson(`cure ${RUN} --schedule stalls.csv --out unfinished-cure`, { cwd });
  expect(gainsOf(resumed)).toMatchObject(gainsOf(JSON.parse(read("cure-result/result.json"))));
  expect(resumed.policies.planner.cures.find(({ name }) => name === "pipeline").command).toMatch(
    /overtake=1.*elapsed/,
  );
});

it("plays episodes with failed requests again under the corrected rule, and says so", async () => {
  const { cwd, read, mark } = stored();
  mark("unfinished-retries");
  const command = `split ${RUN} --schedule failures.csv`;
  const { warnings } = await tickgapJson(`${command} --out unfinished-retries`, { cwd });
  expect(warnings.join()).toMatch(/failures.csv, its figures differ.*observes afresh/);
  await tickgapJson(`${command} ${THEN} --out fresh`, { cwd });
  const [resumed, fresh] = ["unfinished-retries", "fresh"].map((out) => read(`${out}/episodes.csv`));
  expect(withoutDecisions(resumed)).toBe(withoutDecisions(fresh));
  expect(resumed).toMatch(/^planner,none,.*,4321,/m);
  expect(resumed).not.toMatch(/failures.*,4321,/);
});

it.each(["fresh", "unfinished-study", "study-result"])(
  "runs a frozen study as it was, in %s",
  async (out) => {
    const { cwd, read } = stored();
    const [record, episodes] = [read("study.frozen.json"), read("study-result/episodes.csv")];
    const { study, warnings } = await tickgapJson(`study run study.yaml --out ${out}`, { cwd });
    expect([study.status, read(`${out}/episodes.csv`)]).toEqual(["preregistered", episodes]);
    expect(warnings.join()).toMatch(/upper bound of a loss now allows/);
    expect(warnings.join()).not.toMatch(/figures differ/);
    await tickgapJson("study freeze study.yaml", { cwd });
    expect(read("study.frozen.json")).toBe(record);
  },
);

it("says when a corrected rule changes a frozen study's figures, and keeps its old result", async () => {
  const { cwd } = stored();
  expect((await tickgapJson("study run retries.yaml", { cwd })).warnings.join()).toMatch(/figures differ/);
  await expectRefusal("study run retries.yaml --out retries-result", /rules of play/, { cwd });
});
