import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { play } from "../../dist/index.js";
import { createRandom } from "../../src/engine/random.js";
import { stepState } from "../../src/forecaster/model.js";
import { parseForecaster, serializeForecaster } from "../../src/forecaster/model-file.js";
import { ROOT, scratchFolder } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";

const filled = (length, value) => new Float32Array(length).fill(value);
const ABOUT = { tickMs: 10, delayTicks: 3, seeds: "500..599", recipe: {} };

function randomModel(seed) {
  const random = createRandom(seed, "test");
  const draw = (length, range) => Float32Array.from({ length }, () => range * (2 * random() - 1));
  const parts = (...sizes) => sizes.map((size, at) => ({ path: [`part${at}`], shape: [size] }));
  return {
    about: { ...ABOUT, scene: "any", observation: parts(2, 3), action: parts(2), choices: [null, [0, 1, 5]] },
    ...{ mean: draw(9, 1), scale: draw(9, 0.4).map((scale) => scale + 0.45), step: draw(5, 1) },
    ...{ low: filled(5, -3), high: filled(5, 4), whole: Float32Array.of(0, 1, 0, 0, 0) },
    layers: [draw(10 * 8, 0.5), draw(18 * 16, 0.3), draw(34 * 5, 0.3)],
  };
}

test("a forecaster's file reads back as it was, and one that is cut off or of a later version is refused", () => {
  const bytes = Buffer.from(serializeForecaster(randomModel(1)));
  expect(parseForecaster(bytes, "f")).toEqual(randomModel(1));
  expect(() => parseForecaster(bytes.subarray(0, -4), "f")).toThrow(/layer2.*cut off/);
  const later = Buffer.from(bytes.toString("latin1").replace('"version":"1"', '"version":"2"'), "latin1");
  expect(() => parseForecaster(later, "f")).toThrow(/version 2/);
});

test.skipIf(!pythonHas("numpy"))("the forward pass is the same in both languages", () => {
  const number = fc.double({ min: -3, max: 3, noNaN: true }).map(Math.fround);
  const cases = fc.sample(
    fc.tuple(fc.nat(), fc.array(number, { minLength: 5, maxLength: 5 }), number, fc.constantFrom(0, 1, 5, 7)),
    100,
  );
  const program = `import base64, json, sys
from tickgap.forecaster import Forecaster
for file, state, action in json.load(sys.stdin):
    model = Forecaster(base64.b64decode(file))
    states = model.states_of([{"part0": state[:2], "part1": state[2:]}])
    print(model.roll(states, [[{"part0": action}]])[0][0].tolist())`;
  const input = JSON.stringify(
    cases.map(([seed, state, ...action]) => [
      Buffer.from(serializeForecaster(randomModel(seed))).toString("base64"),
      state,
      action,
    ]),
  );
  const env = { ...process.env, PYTHONPATH: join(ROOT, "python") };
  const lines = execFileSync(PYTHON, ["-B", "-c", program], { input, env, encoding: "utf8" })
    .trim()
    .split("\n");
  for (const [index, [seed, state, ...action]] of cases.entries())
    expect(JSON.parse(lines[index])).toEqual(
      [...stepState(randomModel(seed), state, action)].map((value) => expect.closeTo(value, 4)),
    );
});

// A walk whose observation is its place and its tick, which a forecaster with no hidden layer can hold exactly.
const SCRIPT = {
  scene: `export default { tickMs: 10, idle: [0], onSkip: "repeat", metrics: { return: { count: "return", better: "higher" } },
  start(seed) { let [place, total] = [seed % 5, 0];
    return { tick: 0, get done() { return this.tick === 40; }, observe() { return [place, this.tick]; }, counts: () => ({ return: total }),
      step([move]) { place += move; total += (++this.tick * place) % 7; } }; } };`,
  policy: (length) => `let total = 0;
export function makePolicy() { total = 0; return policy; }
const move = (place, tick) => [((Math.abs(place) * 3 + tick) % 5) - 2];
function policy([place, tick]) {
  return ${length} ? { [Symbol.for("tickgap.chunk")]: true, actions: Array.from({ length: ${length} }, (_, at) => move(place, tick + at)) } : move(place, tick);
}`,
};
const PYTHON_WALK = (length) => `import gymnasium, numpy as np, tickgap
TICK, IDLE, ON_SKIP = "10ms", [0], "repeat"
class Walk(gymnasium.Env):
    action_space, observation_space = gymnasium.spaces.Box(-9, 9, (1,)), gymnasium.spaces.Box(-999, 999, (2,))
    def reset(self, seed=None, options=None):
        self.place, self.tick = seed % 5, 0
        return np.float32([self.place, 0]), {}
    def step(self, action):
        self.place, self.tick = self.place + float(action[0]), self.tick + 1
        return np.float32([self.place, self.tick]), float(np.fmod(self.tick * self.place, 7)), self.tick == 40, False, {}
make_env = Walk
def policy(seen):
    moves = [[(abs(seen[0]) * 3 + seen[1] + at) % 5 - 2] for at in range(${length} or 1)]
    return tickgap.Chunk(moves) if ${length} else moves[0]
`;

function walkFiles(length, delayTicks) {
  const folder = scratchFolder();
  const write = (name, content) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const exact = (scene) =>
    serializeForecaster({
      about: {
        ...ABOUT,
        scene,
        delayTicks,
        observation: [{ path: [], shape: [2] }],
        action: [{ path: [], shape: [1] }],
        choices: [null],
      },
      ...{
        mean: filled(3, 0),
        scale: filled(3, 1),
        step: filled(2, 1),
        low: filled(2, -999),
        high: filled(2, 999),
        whole: filled(2, 1),
      },
      layers: [Float32Array.of(0, 0, 0, 0, 1, 0, 0, 1)],
    });
  return {
    script: write("walk.mjs", SCRIPT.scene),
    player: write("player.mjs", SCRIPT.policy(length)),
    python: write("walk.py", PYTHON_WALK(length)),
    forScript: write("script.safetensors", exact("walk.mjs")),
    forPython: write("python.safetensors", exact("Walk")),
    log: write("log.csv", "latency_ms\n12\n35\n28\n55\n8\n22\n41\n"),
  };
}

const returnsOf = async (options) =>
  (await play({ seeds: "1..4", ...options }, { python: PYTHON, threads: 1 })).rows.map(
    ({ counts }) => counts.return,
  );

test("with an exact forecaster, a late policy plays as a paused one that starts as late", async () => {
  const { script, player, forScript } = walkFiles(0, 3);
  const expected = [1, 2, 3, 4].map((seed) => {
    let [place, total] = [seed, 0];
    for (let tick = 0; tick < 40; tick++) {
      if (tick >= 3) place += ((Math.abs(place) * 3 + tick) % 5) - 2;
      total += ((tick + 1) * place) % 7;
    }
    return total;
  });
  const policy = `${player},forecast=${forScript}`;
  expect(await returnsOf({ scene: script, policy, schedule: "none", lag: 3 })).toEqual(expected);
  // An early answer waits for its tick.
  expect(await returnsOf({ scene: script, policy, schedule: "none" })).toEqual(expected);
  expect(await returnsOf({ scene: script, policy: `${policy},rollout=3`, schedule: "fixed:30ms" })).toEqual(
    expected,
  );
  expect(await returnsOf({ scene: script, policy, schedule: "fixed:30ms" })).not.toEqual(expected);
});

test.each([
  [
    (files) => ({ policy: `${files.player},forecast=${files.forPython}` }),
    /learnt Walk .* cannot forecast walk.mjs/,
  ],
  [() => ({ seeds: "590..610" }), /was trained on seeds 500..599/],
  [() => ({ schedule: "fixed:30ms,inflight=2" }), /does not go with .*inflight/],
  [(files) => ({ policy: `${files.player},rollout=2` }), /needs a forecaster/],
  [(files) => ({ policy: `${files.player},forecast=${files.log}` }), /not a safetensors file/],
])("what cannot be played is refused (%#)", async (change, message) => {
  const files = walkFiles(0, 3);
  const policy = `${files.player},forecast=${files.forScript}`;
  await expect(
    returnsOf({ scene: files.script, policy, schedule: "none", ...change(files) }),
  ).rejects.toThrow(message);
});

describe.skipIf(!pythonHas("gymnasium"))("in Python", () => {
  test("a forecast policy plays as it does in TypeScript, and so does one that lives outside Python", async () => {
    const client = fc.constantFrom(
      [0, ""],
      [0, ",rollout=4"],
      [0, ",every=5"],
      [6, ""],
      [6, ",execute=3"],
      [0, ",rollout=2,execute=2"],
    );
    const rules = fc.record({
      lag: fc.integer({ min: 0, max: 2 }),
      observationDelay: fc.constantFrom(0, 2),
      period: fc.constantFrom("10ms", "20ms"),
      onSkip: fc.constantFrom("repeat", "idle"),
    });
    await fc.assert(
      fc.asyncProperty(
        client,
        rules,
        fc.integer({ min: 1, max: 6 }),
        async ([length, settings], given, delayTicks) => {
          const { script, player, python, forScript, forPython, log } = walkFiles(length, delayTicks);
          const [expected, ...others] = await Promise.all(
            [
              [script, player, forScript],
              [python, python, forPython],
              [python, player, forPython],
            ].map(([scene, policy, file]) =>
              returnsOf({ ...given, schedule: log, scene, policy: `${policy},forecast=${file}${settings}` }),
            ),
          );
          expect(others).toEqual([expected, expected]);
        },
      ),
      { numRuns: 10 },
    );
  });
});
