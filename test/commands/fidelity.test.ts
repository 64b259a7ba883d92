import { join } from "node:path";
import { expect, test } from "vitest";
import { fidelity } from "../../dist/commands/fidelity/fidelity.js";
import { recordedGaps } from "../../src/emulator/recording.js";
import { readText } from "../../src/io/files.js";
import { ROOT, scratchFile, tickgap, tickgapJson } from "../support/cli.js";
import { choosing, mockServer } from "../support/server.js";

const episodes = readText(join(ROOT, "recordings/live/long-waits.jsonl.gz"))
  .trim()
  .split("\n")
  .map(JSON.parse);
const [first] = episodes;
const fileOf = (lines, end = "") =>
  scratchFile("live.jsonl", lines.map((line) => `${JSON.stringify(line)}\n`).join("") + end);
const gate = (lines, options = {}) => fidelity({ files: [fileOf(lines)], ...options }, { threads: 1 });
const miscounted = { ...first, counts: { ...first.counts, hits: 3 } };

test("every bundled episode from ViZDoom matches", async () => {
  expect(await tickgapJson("fidelity --threads 1")).toMatchObject({
    passed: true,
    policies: {
      teacher: { episodes: 10, matched: 10, replayed: 10 },
      "wide-cone": { episodes: 5, matched: 5 },
    },
  });
});

test.each([0, 2])("lag %i fails the gate with exit code 1, and timing is blamed", async (lag) => {
  const { code, stdout } = await tickgap(`fidelity --threads 1 --lag ${lag}`);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^The fidelity check failed(?=.*Likely\scause:\stiming).*teacher +10 +0 /s);
});

test("another policy on the right ticks is blamed on the policy", async () => {
  const { passed, policies, mismatches } = await gate(episodes, { teacher: "wide-cone" });
  expect([passed, policies.teacher.replayed]).toEqual([false, 5]);
  for (const mismatch of mismatches)
    expect(mismatch).toMatchObject({ cause: "policy", divergesAt: expect.any(Number) });
});

test("buttons that reach the counts by luck do not clear the timing, when most episodes' do not", async () => {
  const { mismatches } = await gate([first, miscounted, miscounted], { teacher: "wide-cone" });
  expect(mismatches[0]).toMatchObject({ line: 1, replays: true, cause: "timing" });
});

test("the plan has the hash of a model that decides again, and a file that is named twice counts once", async () => {
  const [file, teacher] = [fileOf([first]), join(ROOT, "models/defend-the-center/original.safetensors")];
  const { plan, policies } = await fidelity({ files: [file, file], teacher }, { threads: 1 });
  expect([Object.keys(plan.files), policies.teacher.episodes]).toEqual([[file, teacher], 1]);
});

test("85% of each policy's episodes must match, and a mismatch names its line and count", async () => {
  const lines = [...Array(17).fill(first), miscounted, miscounted, miscounted];
  const { passed, mismatches } = await gate(lines);
  expect(passed).toBe(true);
  expect(mismatches[0]).toMatchObject({
    line: 18,
    differences: [{ count: "hits", recorded: 3, emulated: first.counts.hits }],
  });
  expect((await gate(lines.slice(1))).passed).toBe(false);
});

test("the emulated end must lie after the last observation, and no later than the recorded end", async () => {
  const resized = (observedAt, endedAt) => ({
    ...{ ...first, observedAt, endedAt },
    buttons: observedAt.map((_, index) => first.buttons[index] ?? 0),
    latencyMs: observedAt.map(() => 1),
  });
  const { observedAt, endedAt } = first;
  const { mismatches } = await gate([
    resized([...observedAt, endedAt], endedAt + 1),
    resized(observedAt.slice(0, -1), observedAt.at(-1)),
    resized(observedAt, endedAt + 20),
  ]);
  expect(mismatches.map(({ line, differences }) => [line, differences.at(-1).count])).toEqual([
    [1, "end"],
    [2, "end"],
  ]);
});

test("a last line that a crash cut off is reported, and the whole episodes are used", async () => {
  const { policies, warnings } = await fidelity(
    { files: [fileOf([first], '{"scene": "defe')] },
    { threads: 1 },
  );
  expect(policies.teacher.matched).toBe(1);
  expect(warnings).toEqual([expect.stringMatching(/line 2: the last line is cut off/)]);
});

test.each([
  [{ observedAt: first.observedAt.with(3, 25) }, /ticks must rise, but 25 follows 25/],
  [{ endedAt: 10 }, /endedAt: the ticks must rise/],
  [{ buttons: first.buttons.slice(1) }, /equal length/],
  [{ version: 3 }, /versions 1 and 2 only/],
  [{ counts: {} }, /"shots" is missing/],
  [{ observedAt: first.observedAt.with(0, 3) }, /starts at tick 10/],
  [{ scene: "basic" }, /Unknown scene "basic"/],
  [{ policy: "pupil" }, /Unknown policy "pupil"/],
  [{ scene: "./scene.js" }, /give it with --scene/],
  [{ policy: "./policy.py" }, /give it with --policy/],
])("a bad episode is refused with its line (%#)", async (change, cause) => {
  await expect(gate([first, { ...first, ...change }])).rejects.toThrow(
    new RegExp(`line 2: .*${cause.source}`),
  );
});

test("a file without episodes, and a --policy or --scene that is for none of them, are refused", async () => {
  await expect(gate([])).rejects.toThrow(/holds no episodes/);
  await expect(gate([first], { policy: "original" })).rejects.toThrow(/recorded labels: teacher/);
  await expect(gate([first], { scene: "deadly-corridor" })).rejects.toThrow(
    /no episode is of "deadly-corridor"/,
  );
});

test("a recording cannot make the gate call a URL", async () => {
  const { url, requests } = await mockServer(() => choosing("fire"));
  await expect(gate([{ ...first, policy: url }])).rejects.toThrow(/not bundled/);
  expect(requests).toEqual([]);
});

test("as a schedule, a failed call's gap goes to the next decision, and the final wait is the last gap", () => {
  expect(recordedGaps({ observedAt: [10, 11, 14, 16], endedAt: 20, failed: [1] })).toEqual([1, 5, 4]);
});
