import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { expectRefusal, tickgap, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES, FOLLOW_SCENE } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

const inProject = (files = {}) => ({ cwd: projectWith({ ...FOLLOW_FILES, ...files }) });
const FOLLOW = `--scene scene.py --python ${PYTHON} --seeds 1..6`;
const playing = (policy, schedule = "fixed:200ms") =>
  `play ${FOLLOW} --policy ${policy} --schedule ${schedule}`;

it.each([
  ["teacher,blend=0.7", /average actions, but those of defend-the-center are discrete/],
  ["teacher,execute=4,every=2", /execute= and every=, which are two different clients/],
  ["teacher,execute=4", /execute= plays chunks, but the policy gave a single action/],
  ["teacher,execute=4,align=played", /execute= and align=/],
  ["teacher,align=late", /align=.*expected played, elapsed, start/],
  ["teacher --on-skip hold", /--on-skip: expected repeat, idle, or keep:.*found "hold"/],
  ["teacher --on-skip keep:0", /--on-skip: keep:0 needs an action with components/],
  ["teacher --period 40ms", /--period: .*whole multiple of the tick/],
  ["teacher,execute=0", /execute=.*from 1 to/],
  ["teacher,every=0", /every=.*from 1 to/],
  ["teacher,every=2@fixed:90ms,inflight=2", /does not go with a schedule's inflight=/],
  ["teacher,map=map.py", /map= is for a policy server/],
])("refuses the client of %s", (policy, message) =>
  expectRefusal(`play --seeds 1 --policy ${policy}`, message),
);

it("draws a blocking client's timeline, and counts its starved ticks", async () => {
  const command = "schedule fixed:200ms --tick 20Hz --lag 1 --client execute=6";
  const { chunks, timeline, skippedShare } = await tickgapJson(command);
  expect(timeline.decisions[1]).toEqual({ observedAt: 10, inForceAt: 15 });
  expect([chunks.starvedShare, chunks.ageTicks, skippedShare]).toEqual([0.4, 6.5, 0.9]);
  expect((await tickgap(command)).stdout).toMatch(/starves +\.xxxx\.{6}xxxx\./);
  await expectRefusal("schedule iid:8% --client hold=2", /is no client/);
});

it("rounds an observation delay in time up to ticks", async () => {
  const [inTime, inTicks] = await Promise.all(
    ["60ms", "3"].map((age) => tickgapJson(`play --seeds 1..3 --observation-delay ${age}`)),
  );
  expect(inTime.totals).toEqual(inTicks.totals);
  expect(inTime.timing.observationDelay).toBe(3);
});

describe.skipIf(!pythonHas("gymnasium"))("a chunking policy in Python", () => {
  it("is refused while its queue is hidden, and then plays as its chunks do", async () => {
    const project = inProject();
    await expectRefusal(
      playing("queued.py"),
      /one observation in 8.*Chunk.*queued.py,queue=8.*queue=1/,
      project,
    );
    const drained = await tickgapJson(playing("queued.py,queue=8,execute=5"), project);
    expect(drained.metrics).toEqual((await tickgapJson(playing("chunks.py,execute=5"), project)).metrics);
    expect(drained.warnings.join()).toMatch(/fills with copies/);
    expect((await tickgapJson(playing("queued.py,queue=1"), project)).chunks).toBeUndefined();
  });

  it("reports starved ticks and ages, and says when chunks expire", async () => {
    const project = inProject();
    const { stdout } = await tickgap(playing("chunks.py,execute=7"), project);
    expect(stdout).toMatch(/ticks starved +30\.0%\n +mean age of an action +6\.0 ticks/);
    expect(stdout).not.toMatch(/skipped/);
    expect((await tickgap(playing("chunks.py,align=elapsed", "fixed:450ms"), project)).stderr).toMatch(
      /100% of the chunks.*expire/,
    );
  });

  it("is given its timing and every tick", async () => {
    const project = inProject({
      "aware.py": `
import numpy as np
from tickgap import Chunk
def make_policy(seed):
    seen = []
    def policy(observation, timing):
        assert len(seen) == timing.tick + 1 and (seen[-1] == observation["state"]).all()
        assert timing.delay in (None, 1, 4) and (timing.delay is None) == (timing.tick == 0)
        if timing.tick:
            assert len(timing.pending) == 9 - timing.delay
            assert np.allclose(timing.pending[0] - timing.action, 0.1)
        return Chunk(np.full(2, ahead / 10) for ahead in range(9))
    policy.observe = lambda observation: seen.append(observation["state"])
    return policy
`,
    });
    expect((await tickgapJson(playing("aware.py,align=elapsed"), project)).totals.decisions).toBe(6 * 8);
  });

  it("has its horizon swept at one latency", async () => {
    const project = inProject();
    const sweep = `sweep ${FOLLOW} --teacher single.py --policy chunks.py,execute=2 --schedule fixed:100ms --margin 1`;
    const { horizons } = await tickgapJson(`${sweep} --horizon 2 6 --budget-ticks 2`, project);
    const alone = await tickgapJson(playing("chunks.py,execute=6", "fixed:100ms"), project);
    const [own, longer] = horizons[0].points;
    expect([own.gain.estimate, longer.score]).toEqual([0, alone.metrics.return]);
    expect(longer.gain.estimate).toBeCloseTo(longer.score.estimate - own.score.estimate, 9);
  });

  it("is scored over a suite as the mean of its tasks, here and from the saved table", async () => {
    const project = inProject({ "fast.py": FOLLOW_SCENE.replace("50ms", "25ms") });
    const split = `split --python ${PYTHON} --seeds 1..6 --teacher single.py --policy chunks.py --schedule fixed:100ms --margin 1`;
    const suite = await tickgapJson(`${split} --scene scene.py --scene fast.py --out out`, project);
    const gaps = [];
    for (const task of ["scene.py", "fast.py"]) {
      const { splits } = await tickgapJson(`${split} --scene ${task}`, project);
      expect(suite.tasks[task].splits[0].policies.chunks.gap).toEqual(splits[0].policies.chunks.gap);
      gaps.push(splits[0].policies.chunks.gap.estimate);
    }
    const { gap } = suite.splits[0].policies.chunks;
    expect(gap.estimate).toBeCloseTo((gaps[0] + gaps[1]) / 2, 9);
    expect(readFileSync(join(project.cwd, "out/episodes.csv"), "utf8")).toMatch(/^.*\btask\b/);
    const again = await tickgapJson("analyze out/episodes.csv --margin 1 --schedule fixed:100ms", project);
    expect(again.splits[0].policies.chunks.gap).toEqual(gap);
    await expectRefusal("explain --scene scene.py --scene fast.py", /takes one scene/, project);
  });

  it("plays by the timing that its scene declares, unless flags say otherwise", async () => {
    const { timing } = await tickgapJson(`${playing("single.py")} --lag 2`, inProject());
    expect(timing).toMatchObject({ tickMs: 50, lag: 2 });
  });
});
