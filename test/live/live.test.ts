// A busy machine only skips more ticks, so nothing here asks that a tick be met.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fidelity } from "../../dist/commands/fidelity/fidelity.js";
import { judgeLanes } from "../../dist/commands/live/lanes.js";
import { live } from "../../dist/commands/live/live.js";
import { serve } from "../../dist/commands/serve/command.js";
import { observedGaps, readRecordings } from "../../src/emulator/recording.js";
import { contentsOf, ROOT, scratchFolder, tickgap } from "../support/cli.js";
import { choosing, mockServer } from "../support/server.js";

const WALK = { scene: join(ROOT, "test/live/walk.js"), policy: "steady", seeds: "1" };
const recordingsIn = (out, file) =>
  readRecordings(join(out, file), expect.unreachable).map(({ recording }) => recording);

async function playWalk(options, context = {}) {
  const out = scratchFolder();
  return { out, ...(await live({ ...WALK, ...options }, { out, ...context })) };
}

test("a bundled model plays with no setup, and its recordings pass the gate", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "live-1-T0.jsonl"), "earlier");
  const { code, stdout, stderr } = await tickgap(
    "live --scene deadly-corridor --policy original --seeds 1 --details",
    {
      cwd,
    },
  );
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/^Playing 3 episodes .* about \d+ s/);
  expect(stdout).toMatch(/p99 ms[\s\S]*skip ratio[\s\S]*teacher +2 +2 +2\n +original +1 +1 +1/);
  expect(contentsOf(cwd)["live-1-T0.jsonl"]).toBe("earlier");
  expect(recordingsIn(cwd, "live-2-D-original.jsonl")).toMatchObject([
    {
      version: 1,
      arm: "original",
      run: 1,
      policy: "original",
      modelHash: expect.stringMatching(/^\w{64}$/),
      dead: true,
    },
  ]);
});

test("recordings of a served bundled model pass the gate once the server is gone", async () => {
  const { url, close } = await serve({ scene: "deadly-corridor", port: 0 });
  onTestFinished(close);
  const out = scratchFolder();
  await live({ scene: "deadly-corridor", policy: `mine=${url}`, seeds: "1" }, { out });
  await close();
  const { policies } = await fidelity({ files: [join(out, "live-1-D-mine.jsonl")] }, { threads: 1 });
  expect(policies).toMatchObject({ mine: { episodes: 1, matched: 1 } });
});

test("the arms take turns in an order that rotates, and S makes the policy's calls but keeps its own mind", async () => {
  const { url, requests } = await mockServer(() => choosing("back"));
  const { out, rows, arms, passed, overRuns } = await playWalk({ policy: `mock=${url}`, runs: 2 });
  expect(rows.map(({ run, arm, schedule }) => `${run} ${arm} ${schedule}`)).toEqual([
    ...["1 teacher none", "1 teacher live:mock", "1 mock live:mock"],
    ...["2 teacher live:mock", "2 mock live:mock", "2 teacher none"],
  ]);
  // One call warms up each of the four episodes, and the gate asks D's questions again.
  // The prediction then plays each seed once more, and asks at most on every tick.
  const predicting = requests.length - (4 + arms[1].calls + 2 * arms[2].calls);
  expect(predicting).toBeGreaterThan(0);
  expect(predicting).toBeLessThanOrEqual(recordingsIn(out, arms[2].file)[0].endedAt + 1);
  expect(recordingsIn(out, arms[1].file)[0].buttons[0]).toBe(2);
  expect(passed).toBe(true);
  expect(overRuns.mock.skipMatch).toHaveLength(2);
  const files = arms.map(({ file }) => join(out, file));
  const early = await fidelity({ files, scene: WALK.scene, policy: url, lag: 0 }, { threads: 1 });
  expect(early.policies).toMatchObject({ teacher: { matched: 0 }, mock: { matched: 0 } });
});

test("a failed call is counted and not repeated, and the action before it is held", async () => {
  let failures = 0;
  // The opening state is asked about in the warm-up and then in play, first by S and then by D.
  let openings = 0;
  const { url } = await mockServer(({ state }, response) => {
    if (state !== "score 1" || ![2, 4].includes(++openings)) return choosing("back");
    failures++;
    response.writeHead(529).end("overloaded");
  });
  const { out, arms, rows, warnings, passed } = await playWalk({ policy: url });
  expect([failures, ...arms.map(({ failedCalls }) => failedCalls)]).toEqual([2, 0, 1, 1]);
  const [{ failed, buttons }] = recordingsIn(out, arms[2].file);
  expect([failed, buttons[0], rows[2].decisions]).toEqual([[0], 0, buttons.length - 1]);
  expect(warnings).toContainEqual(expect.stringMatching(new RegExp(`^1 of .*${url}.*529: overloaded`)));
  expect(passed).toBe(true);
});

test("a server that is down stops the run, and what was played is kept for resuming", async () => {
  const { url, close } = await mockServer(() => ({}));
  await close();
  const out = scratchFolder();
  await expect(live({ ...WALK, policy: url }, { out })).rejects.toThrow(
    new RegExp(`${url}.*connection refused`),
  );
  await expect(live({ ...WALK, policy: url }, { out })).rejects.toThrow(/connection refused/);
  expect(recordingsIn(out, "live-2-T0.jsonl")).toEqual(recordingsIn(out, "live-1-T0.jsonl"));
});

test("no gap is shorter than the imposed one, and adherence counts those that equal it", async () => {
  const { out, arms, passed } = await playWalk({ impose: "fixed:25ms" });
  expect(arms.map(({ name }) => name)).toEqual(["T0", "S", "D-steady"]);
  for (const { file, adherence } of arms.slice(1)) {
    const gaps = recordingsIn(out, file).flatMap(observedGaps);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(3);
    expect(adherence).toBe(gaps.filter((gap) => gap === 3).length / gaps.length);
  }
  expect([arms[0].adherence, passed]).toEqual([null, true]);
});

test("lanes are used only if they pass the calibration", async () => {
  const { calibration, lanes, passed, rows } = await playWalk({ lanes: 2 });
  expect([calibration.solo.length, calibration.lanes.length, rows.length]).toEqual([3, 2, 3]);
  expect([lanes, passed]).toEqual([calibration.passed ? 2 : 1, true]);
});

test("the paper's lanes fail the calibration, and ones that skip as solo play does pass", () => {
  expect(judgeLanes([0.059, 0.113], [0.825, 0.832]).passed).toBe(false);
  expect(judgeLanes([0.059, 0.113], [0.09, 0.02]).passed).toBe(false);
  expect(judgeLanes([0, 0], [0.01, 0]).passed).toBe(true);
});

test.each([
  [{ impose: "paused" }, /an environment that pauses/],
  [{ impose: "fixed:60ms,inflight=2" }, /one call at a time/],
  [{ policy: "steady,hold=2" }, /only in a Python scene/],
  [{ metric: "gold" }, /no count "gold"/],
  [
    { scene: "defend-the-center", policy: "teacher", engine: "vizdoom", metric: "reaction" },
    /ViZDoom does not report/,
  ],
  [{ seeds: "1..100000" }, /the limit is 20000/],
])("%j is refused before anything is written", async (options, cause) => {
  const out = scratchFolder();
  await expect(live({ ...WALK, ...options }, { out })).rejects.toThrow(cause);
  expect(readdirSync(out)).toEqual([]);
});
