// The alignment `played` against the runtime that LeRobot deploys.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { play } from "tickgap";
import { describe, expect, it, onTestFinished } from "vitest";
import { cyclingGaps } from "../../src/emulator/gaps.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { Bridge } from "../../src/loaders/python/bridge.js";
import { openPythonScene } from "../../src/loaders/python/scene-runner.js";
import { FOLLOW_FILES, FOLLOW_SCENE } from "../support/follow.js";
import { LEROBOT_PYTHON } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

function inLeRobot(episodes) {
  const cwd = projectWith({
    ...FOLLOW_FILES,
    "scene.py": FOLLOW_SCENE.replace("LAG, ", "").replace("[0, 0], 0,", "[0, 0],"),
    "loop.py": readFileSync(new URL("lerobot_loop.py", import.meta.url), "utf8"),
  });
  const printed = execFileSync(LEROBOT_PYTHON, ["-B", "loop.py", JSON.stringify(episodes)], { cwd });
  return { cwd, theirs: JSON.parse(printed) };
}

describe.skipIf(!LEROBOT_PYTHON)("LeRobot's ChunkRuntime on a fake clock", () => {
  it("gives the returns of the default client and lag, episode for episode", async () => {
    const [gaps, seeds] = [
      [1, 2, 3, 4],
      [1, 2, 3, 4, 5],
    ];
    const { cwd, theirs } = inLeRobot(
      gaps.flatMap((gap) =>
        seeds.map((seed) => ({ seed, gaps: [gap], refill: 0, blend: 0, asks_at_once: true })),
      ),
    );
    const ours = [];
    for (const gap of gaps) {
      const options = {
        scene: `${cwd}/scene.py`,
        policy: `${cwd}/chunks.py`,
        schedule: `fixed:${50 * gap}ms`,
        seeds: "1..5",
      };
      const { rows } = await play(options, { python: LEROBOT_PYTHON, threads: 1 });
      ours.push(...rows.map(({ counts }) => counts.return));
    }
    expect(ours).toEqual(theirs.map(({ total }) => total));
  });

  it("gives the same returns when it chooses its own requests, blends and starves", async () => {
    const episodes = fc.sample(
      fc.record({
        seed: fc.nat(1000),
        gaps: fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1, maxLength: 6 }),
        refill: fc.nat(8),
        blend: fc.constantFrom(0, 0.7),
        asks_at_once: fc.constant(false),
      }),
      { numRuns: 80 },
    );
    const { cwd, theirs } = inLeRobot(episodes);
    expect(theirs.filter(({ starved }) => starved > 0).length).toBeGreaterThan(10);
    const bridge = new Bridge({ python: LEROBOT_PYTHON, timeoutMs: 20_000 });
    onTestFinished(() => bridge.close());
    const stage = await openPythonScene(bridge, { name: join(cwd, "scene.py") });
    const { policy } = await bridge.loadPolicy(join(cwd, "chunks.py"));
    for (const [index, { seed, blend }] of episodes.entries()) {
      // The ticks between an answer and the next request that was answered pass as one failed request.
      const { answered, total } = theirs[index];
      const gaps = answered.flatMap(([sentAt, at], place) => [
        (answered[place - 1]?.[1] ?? 0) - sentAt,
        at - sentAt,
      ]);
      const schedule = createSchedule({ gaps: cyclingGaps([[...gaps.filter(Boolean), 99]]), lag: 1 });
      const { counts } = await stage.play(policy, schedule, seed, { blend: blend || undefined });
      expect(counts.return, JSON.stringify(episodes[index])).toBeCloseTo(total, 5);
    }
  });
});
