import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { burstyGaps, constantGaps, cyclingGaps } from "../../../src/emulator/gaps.js";
import { localRunner } from "../../../src/emulator/scene-runner.js";
import { createSchedule } from "../../../src/emulator/timeline.js";
import { drainingQueue, withHoldAndStale } from "../../../src/emulator/wrappers.js";
import { chunk } from "../../../src/engine/policy.js";
import { withLists } from "../../../src/io/nd-array.js";
import { Bridge } from "../../../src/loaders/python/bridge.js";
import { PythonProcess } from "../../../src/loaders/python/process.js";
import { openPythonScene } from "../../../src/loaders/python/scene-runner.js";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

const IDLE = [0.25, -0.5];
const LANES = 3;

// Both languages do the same sums in the same order, so any other action on any tick changes the return.
const SCENE = `
import gymnasium, numpy as np
class Env(gymnasium.Env):
    action_space = gymnasium.spaces.Box(-9, 9, (2,), np.float64)
    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,), np.float64)
    def reset(self, seed=None, options=None):
        self.length, self.state = seed or 5, np.zeros(2)
        return self.state, {}
    def step(self, action):
        self.state[:] = self.state[0] + 1, self.state[1] / 2 + action[0] + 3 * action[1]
        return self.state, self.state[1] * self.state[0], self.state[0] == self.length, False, {}
make_env = Env
`;
const twinScene = (seed) => ({
  tick: 0,
  state: 0,
  total: 0,
  get done() {
    return this.tick === seed;
  },
  observe() {
    return [this.tick, this.state];
  },
  step([one, other]) {
    this.state = this.state / 2 + one + 3 * other;
    this.total += this.state * ++this.tick;
  },
  counts() {
    return { return: this.total };
  },
});

/** `lengths` are those of the chunks, by turns, with 0 for a single action. */
const policyFile = (lengths, hasHook) => `
import numpy as np
from tickgap import Chunk
def answer(seen, timing, shown=0.0):
    known = seen[1] + shown + (timing.delay or 0) + timing.tick + timing.action[1]
    for at, action in enumerate(timing.pending):
        known += (at + 1) * action[0]
    rows = np.array([[abs(known + at) % 1, abs(known * at) % 2] for at in range(9)])
    length = ${JSON.stringify(lengths)}[int(seen[0]) % ${lengths.length}]
    return Chunk(rows[:length]) if length else rows[1]
${
  hasHook
    ? `
def make_policy(seed):
    shown = [0.0]
    def policy(seen, timing):
        return answer(seen, timing, shown[0])
    def observe(seen):
        shown[0] = shown[0] / 2 + seen[0] + seen[1]
    policy.observe = observe
    return policy`
    : "def policy_batch(seen, timing): return list(map(answer, seen, timing))"
}
`;
const twinPolicy = (lengths, hasHook) => ({
  start() {
    let shown = 0;
    return {
      observe(observation) {
        const [tick, state] = withLists(observation);
        if (hasHook) shown = shown / 2 + tick + state;
      },
      decide(observation, _, { delay = 0, tick, action, pending }) {
        const seen = withLists(observation);
        let known = seen[1] + shown + delay + tick + action[1];
        for (const [at, [first]] of pending.entries()) known += (at + 1) * first;
        const rows = Array.from({ length: 9 }, (_, at) => [
          Math.abs(known + at) % 1,
          Math.abs(known * at) % 2,
        ]);
        const length = lengths[seen[0] % lengths.length];
        return length ? chunk(rows.slice(0, length)) : rows[1];
      },
    };
  },
});

const ANSWERS = { single: [0], chunks: [9, 2, 6, 1, 9], both: [4, 0, 0, 9] };
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const deployments = fc.record({
  timing: fc.record({
    gaps: fc.constantFrom(
      constantGaps(1),
      constantGaps(4),
      constantGaps(1e10),
      burstyGaps(0.3, 2),
      burstyGaps(0.7, 6),
      cyclingGaps([[-2, 1, 7, 1, -1, 2]]),
    ),
    lag: fc.nat(3),
    inflight: fc.constantFrom(1, 1, 3),
    overtakes: fc.boolean(),
    periodTicks: fc.constantFrom(1, 1, 3),
    observationDelay: fc.constantFrom(0, 0, 1, 4),
  }),
  rules: fc.record({
    onSkip: fc.constantFrom("repeat", "idle", "keep:-1"),
    chunkAlign: fc.constantFrom("played", "elapsed", "start"),
  }),
  client: fc.constantFrom(
    {},
    { every: 3 },
    { execute: 4 },
    { blend: 0.7 },
    { ensemble: 0.3 },
    { ensemble: -0.1 },
  ),
  wrappers: fc.record({
    hold: sometimes(fc.nat(3)),
    stale: sometimes(fc.nat(3)),
    queue: sometimes(fc.constant(3)),
  }),
  isWrapped: fc.constantFrom(false, false, true),
  predict: fc.constantFrom(false, false, false, true),
  answers: fc.constantFrom("single", "chunks", "chunks", "both"),
  hasHook: fc.boolean(),
  // The longest need a second block of their timeline.
  seed: fc.oneof({ arbitrary: fc.integer({ min: 1, max: 40 }), weight: 9 }, fc.constantFrom(255, 300)),
});

async function openAll() {
  const folder = projectWith({
    "single.py": SCENE,
    "vector.py": `${SCENE}\nmake_env = lambda: gymnasium.vector.SyncVectorEnv([Env] * ${LANES + 1})`,
    ...Object.fromEntries(
      Object.entries(ANSWERS).flatMap(([name, lengths]) =>
        [true, false].map((hasHook) => [`${name}_${hasHook}.py`, policyFile(lengths, hasHook)]),
      ),
    ),
  });
  const machine = { python: PYTHON, timeoutMs: 20_000 };
  const process = new PythonProcess("bridge.py", machine);
  onTestFinished(() => process.close());
  const open = async (name) => {
    const bridge = new Bridge(machine, process);
    const runner = await openPythonScene(bridge, {
      name: join(folder, name),
      tick: "20ms",
      idle: `[${IDLE}]`,
    });
    return { bridge, runner, load: async (file) => (await bridge.loadPolicy(join(folder, file))).policy };
  };
  const outside = new Bridge(machine, process);
  return {
    scenes: [await open("single.py"), await open("vector.py")],
    loadOutside: async (file) => (await outside.loadPolicy(join(folder, file))).policy,
  };
}

describe.skipIf(!pythonHas("gymnasium"))("Python's client and loop", () => {
  test("give the episodes of TypeScript's, wherever the policy lives and however episodes are grouped", async () => {
    const { scenes, loadOutside } = await openAll();
    const twin = localRunner({ ...scenes[0].runner.scene, start: twinScene });
    await fc.assert(
      fc.asyncProperty(deployments, async (given) => {
        const { answers, hasHook, seed, predict, rules } = given;
        const wrappers = given.isWrapped
          ? { ...given.wrappers, ...(answers !== "single" && { queue: 1 }) }
          : {};
        const client = answers === "chunks" && !wrappers.stale ? given.client : { every: given.client.every };
        const timing = { ...given.timing, ...((client.every ?? client.execute) && { inflight: 1 }) };
        const schedule = createSchedule(timing, { ...client, predict });
        const options = { ...rules, ...client };
        const wrapped = (policy) => withHoldAndStale(drainingQueue(policy, wrappers.queue), wrappers, IDLE);
        const [own, file] = [wrapped(twinPolicy(ANSWERS[answers], hasHook)), `${answers}_${hasHook}.py`];
        const seeds = Array.from({ length: LANES }, (_, lane) => seed + lane);
        const expected = [];
        for (const each of seeds) expected.push(await twin.play(own, schedule, each, options));
        expect(await twin.play(wrapped(await loadOutside(file)), schedule, seed, options)).toEqual(
          expected[0],
        );

        for (const { bridge, runner, load } of scenes) {
          const inner = await load(file);
          const policy = wrapped(inner);
          bridge.noteWrapped(policy, inner, wrappers);
          const isBatched = !hasHook && policy === inner;
          const together = (player, more) =>
            runner.playTogether(player, schedule, seeds, { ...options, ...more });
          expect(await together(policy, { isBatched })).toEqual(expected);
          expect(await runner.play(policy, schedule, seed, options)).toEqual(expected[0]);
          expect(await runner.play(policy, schedule, seed, { ...options, observer() {} })).toEqual(
            expected[0],
          );
          expect(await together(own)).toEqual(expected);
        }
      }),
      { numRuns: 150 },
    );
  });

  test("ask the engine nothing for a decision, whatever the policy needs", async () => {
    const [{ bridge, runner, load }] = (await openAll()).scenes;
    const policy = await load("chunks_true.py");
    const [methods, request] = [[], bridge.request.bind(bridge)];
    bridge.request = (method, ...rest) => methods.push(method) && request(method, ...rest);
    const schedule = createSchedule({ gaps: constantGaps(2), lag: 1 });
    expect(await runner.play(policy, schedule, 200, { ensemble: 0.1 })).toMatchObject({ decisions: 100 });
    expect(methods).toEqual(["play"]);
  });
});
