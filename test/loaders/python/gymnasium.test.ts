import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { analyze, split } from "../../../dist/index.js";
import { expectRefusal, ROOT, scratchFolder, tickgap, tickgapJson } from "../../support/cli.js";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

const CARTPOLE = {
  teacher: join(ROOT, "examples/cartpole/teacher.py"),
  ppo: join(ROOT, "examples/cartpole/ppo.py"),
};
const ON_CARTPOLE = `--scene gym:CartPole-v1 --tick 50Hz --idle 0 --lag 0 --threads 1 --python ${PYTHON}`;

const swing = (gain: number, type: string) => `
import numpy as np
def policy(observation):
    cos, sin, speed = map(float, observation)
    torque = -${gain} * sin - 2 * speed if cos > 0.8 else speed * (10 - 10 * cos - speed * speed / 3)
    return np.clip([torque], -2, 2).astype(np.${type})
`;

async function expectPlainLoop(
  name: string,
  idle: unknown,
  tickMs: number,
  lag: number,
  files: Record<string, string>,
) {
  const { teacher, ...policies } = files;
  const options = {
    scene: `gym:${name}`,
    tick: `${tickMs}ms`,
    idle: JSON.stringify(idle),
    lag,
    teacher,
    policy: Object.entries(policies).map(([label, path]) => `${label}=${path}`),
    schedule: "fixed:60ms",
    seeds: "1..6",
  };
  const { rows, splits } = await split(options, { python: PYTHON, threads: 1 });
  const gap = Math.ceil(60 / tickMs);
  const timings = { paused: [1, 0], none: [1, lag], "fixed:60ms": [gap, lag], "converted:60ms": [gap, 0] };
  const episodes = rows.map(({ arm, schedule, seed }) => [files[arm], ...timings[schedule], seed]);
  const script = join(ROOT, "test/loaders/python/plain_loop.py");
  const expected = JSON.parse(
    execFileSync(PYTHON, [script, JSON.stringify([name, idle, episodes])], { encoding: "utf8" }),
  );
  expect(rows).toHaveLength(42);
  expect(rows.map(({ ticks, decisions, counts }) => ({ ticks, decisions, ...counts }))).toEqual(expected);
  expect(splits[0].time.estimate).not.toBe(0);
}

describe.skipIf(!pythonHas("gymnasium"))("a Gymnasium environment", () => {
  test("CartPole's split equals a plain Python loop, episode for episode", () =>
    expectPlainLoop("CartPole-v1", 1, 20, 1, CARTPOLE));

  test("a split's episodes read back to the same figures, with what idling showed and which arms are the same", async () => {
    const out = scratchFolder();
    const { teacher, ppo } = CARTPOLE;
    const options = {
      scene: "gym:CartPole-v1",
      tick: "20ms",
      idle: "0",
      lag: 0,
      teacher,
      policy: ppo,
      margin: 25,
    };
    const { splits } = await split(
      { ...options, schedule: ["fixed:20ms", "fixed:60ms"], seeds: "1..6" },
      { python: PYTHON, out },
    );
    expect(splits[0].time).toEqual({ estimate: 0, low: 0, high: 0 });
    expect(splits[0].policies.ppo.qualityNoWait.high).toBeGreaterThan(240);
    expect((await analyze({ file: join(out, "episodes.csv"), margin: 25 })).splits).toEqual(splits);
  });

  test("Pendulum's does too, to the last bit, whatever the precision of the actions", () => {
    const folder = projectWith({ "teacher.py": swing(10, "float32"), "soft.py": swing(5, "float64") });
    return expectPlainLoop("Pendulum-v1", [0.5], 50, 2, {
      teacher: join(folder, "teacher.py"),
      soft: join(folder, "soft.py"),
    });
  });

  test("one message advises on the tick and the idle action", () =>
    expectRefusal(
      `split --scene gym:Pendulum-v1 --policy idle --threads 1 --python ${PYTHON}`,
      /--tick.*50ms.*\n.*--idle.*'\[0\]'.*need not do nothing/,
    ));

  test("prints, from C too, stay out of the JSON, and the guards warn of noise, a floor and chunks", async () => {
    const cwd = projectWith({
      "noisy.py": `
import itertools, os
from tickgap import Chunk
print("loading")
episodes = itertools.count()
def make_policy(seed):
    os.write(1, b"{")
    first = next(episodes) % 2
    return lambda observation: Chunk([first, 1])
`,
    });
    const command = `split ${ON_CARTPOLE} --teacher ${CARTPOLE.teacher} --policy noisy.py --schedule fixed:1s --seeds 1..5 --json`;
    const { stdout, stderr } = await tickgap(command, { cwd, isChild: true });
    expect(stderr).toMatch(/loading\n\{/);
    expect(JSON.parse(stdout).warnings.join("\n")).toMatch(
      /noisy does not repeat.*Only noisy answered in chunks.*no better than doing nothing/s,
    );
  });

  test("an observation that JSON cannot carry stays in Python, also under hold= and while idling", async () => {
    const cwd = projectWith({
      "env.py": `
import fractions, gymnasium
def make_env():
    return gymnasium.wrappers.TransformObservation(gymnasium.make("CartPole-v1"), lambda seen: fractions.Fraction(float(seen[3])), None)
`,
      "lean.py": "def policy(spin):\n    return spin.numerator > 0\n",
    });
    const { splits } = await tickgapJson(
      `split ${ON_CARTPOLE.replace("gym:CartPole-v1", "env.py")} --teacher lean.py --policy held=lean.py,hold=9 --seeds 1..2`,
      { cwd },
    );
    expect(splits[0].policies.held.quality.estimate).toBeGreaterThan(50);
  });

  test("an exception comes with its traceback, arm and seed, and none of our frames", () => {
    const cwd = projectWith({
      "bad.py": "def make_policy(seed):\n    return lambda observation: 1 // (3 - seed) * 0\n",
    });
    return expectRefusal(
      `play ${ON_CARTPOLE} --policy mine=bad.py --seeds 1..5`,
      /^error: mine on iid:8%, seed 3: Traceback .*\n {2}File ".*bad.py", line 2.*\n(.*\n)*ZeroDivisionError/,
      { cwd },
    );
  });

  test("what a policy has written and never closed is kept, and its exit handlers run", async () => {
    const cwd = projectWith({
      "sibling.py": "import gzip\npacked = gzip.open('packed.gz', 'wt')\ndef note(): packed.write('x')",
      "writer.py": `
import atexit, sibling
class Loop: pass
loop = Loop()
loop.loop, loop.file = loop, open("in-a-cycle", "w")
atexit.register(lambda: loop.file.write("end"))
def policy(observation):
    sibling.note()
    loop.file.write("x")
    return 0
`,
    });
    await tickgap(`play ${ON_CARTPOLE} --policy writer.py --seeds 1 --threads 1`, { cwd, isChild: true });
    const calls = gunzipSync(readFileSync(join(cwd, "packed.gz"))).toString();
    expect(calls).toMatch(/^x+$/);
    expect(readFileSync(join(cwd, "in-a-cycle"), "utf8")).toBe(`${calls}end`);
  });

  test("only workers that share the cores have their Python tuned for that, so time measures a policy as it is", async () => {
    const cwd = projectWith({
      "tell.py":
        "import os\nprint(os.environ.get('OMP_WAIT_POLICY'), file=open('told', 'w'))\npolicy = lambda seen: 0",
    });
    await tickgapJson(`time ${ON_CARTPOLE.replace(/ --threads \d/, "")} --policy tell.py --calls 5`, { cwd });
    expect(readFileSync(join(cwd, "told"), "utf8")).toBe(`${process.env.OMP_WAIT_POLICY ?? "None"}\n`);
    await tickgapJson(`play ${ON_CARTPOLE} --policy tell.py --seeds 1 --threads 2`, { cwd });
    expect(readFileSync(join(cwd, "told"), "utf8")).toBe(`${process.env.OMP_WAIT_POLICY ?? "PASSIVE"}\n`);
  });

  test("a policy that hangs stops the run", () => {
    const cwd = projectWith({ "stuck.py": "def policy(observation):\n    while True: pass\n" });
    return expectRefusal(
      `play ${ON_CARTPOLE} --policy stuck.py --seeds 7 --timeout 1s`,
      /stuck on none, seed 7: .*no answer within 1 s/,
      { cwd },
    );
  });
});
