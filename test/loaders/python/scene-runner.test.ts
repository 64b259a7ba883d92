import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { constantGaps } from "../../../src/emulator/gaps.js";
import { createSchedule } from "../../../src/emulator/timeline.js";
import { statelessPolicy } from "../../../src/engine/policy.js";
import { Bridge } from "../../../src/loaders/python/bridge.js";
import { openPythonScene } from "../../../src/loaders/python/scene-runner.js";
import { PYTHON, pythonHas } from "../../support/python.js";
import { projectWith } from "../../support/user-files.js";

const PAUSED = createSchedule({ gaps: constantGaps(1), lag: 0 });
const LATE = createSchedule({ gaps: constantGaps(2), lag: 2 });

/** An environment of `seed` ticks, whose step runs the given line. */
const envWith = (space: string, step = "pass") => `
import gymnasium, numpy as np
from gymnasium.spaces import *
class Env(gymnasium.Env):
    action_space = ${space}
    observation_space = Dict(at=Box(0, np.inf, (1,)))
    def reset(self, seed):
        self.length, self.at, self.mix = seed, np.zeros(1), 0
        return {"at": self.at}, {}
    def step(self, action):
        assert self.at[0] < self.length
        self.at += 1
        reward, info = 1, {}
        ${step}
        return {"at": self.at}, reward, self.at[0] == self.length, False, info
make_env = Env
`;

async function open(files: Record<string, string>, idle = "0", timeoutMs = 20_000) {
  const folder = projectWith(files);
  const bridge = new Bridge({ python: PYTHON, timeoutMs });
  onTestFinished(() => bridge.close());
  const stage = await openPythonScene(bridge, { name: join(folder, "env.py"), tick: "20ms", idle, lag: 0 });
  return {
    stage,
    bridge,
    load: (name = "policy.py") => bridge.loadPolicy(join(folder, name)).then(({ policy }) => policy),
  };
}

describe.skipIf(!pythonHas("gymnasium"))("a Python stage", () => {
  test("an episode of a thousand ticks takes three requests", async () => {
    const { stage, bridge, load } = await open({
      "env.py": envWith("Discrete(2, start=-1)"),
      "policy.py": "policy = lambda _: -1",
    });
    const policy = await load();
    const methods = [];
    const request = bridge.request.bind(bridge);
    bridge.request = (method, ...rest) => methods.push(method) && request(method, ...rest);
    expect(await stage.play(policy, PAUSED, 1000)).toMatchObject({ ticks: 1000, decisions: 1000 });
    expect(methods).toEqual(["play", "resume", "resume"]);
    expect(stage.scene.actions).toMatchObject([
      { name: "-1", action: -1 },
      { name: "0", action: 0 },
    ]);
  });

  test("arrays that either side reuses or overwrites change nothing, and keep their precision", async () => {
    const { stage, load } = await open(
      {
        "env.py": envWith(
          "Dict(push=Box(0, 99, (1,)), gear=Tuple([Discrete(2), MultiBinary(1)]))",
          'reward = action["push"][0] + action["gear"][0]; action["push"] *= 0',
        ),
        "policy.py": `
import numpy as np
push = np.zeros(1)
def policy(observation):
    push[:] = observation["at"] + 0.1
    observation["at"] -= 50
    return {"push": push, "gear": [np.True_, [1]]}
`,
      },
      '{"push": [0], "gear": [0, [0]]}',
    );
    const policy = await load();
    for (const options of [{}, { observer() {} }]) {
      const { counts } = await stage.play(policy, LATE, 7, options);
      expect(counts.return).toBe(1.1 + 1.1 + 3.1 + 3.1);
    }
  });

  test("numeric info keys are summed and kept last, under names that clash with no column", async () => {
    const step = `info = {"x": np.float32(self.at[0]), "Seed": 2, "a/b": True, "text": "7", "gap": np.nan, **({"rare": 5} if self.at[0] == 2 else {})}`;
    const { stage } = await open({ "env.py": envWith("Discrete(2)", step) });
    const { counts } = await stage.play(stage.scene.policies.idle, PAUSED, 3);
    expect(counts).toEqual({
      return: 3,
      x: 6,
      "x.last": 3,
      "info.Seed": 6,
      "info.Seed.last": 2,
      "a.b": 3,
      "a.b.last": 1,
      rare: 5,
      "rare.last": 5,
    });
  });

  test("an action outside the space is refused with the reason", async () => {
    const space = "Dict(d=Discrete(3), b=Box(-0.1, 0.1, (2,)), m=MultiDiscrete([2, 2]))";
    const good = { d: 0, b: [0.1, -0.1], m: [1, 1] };
    const { stage } = await open({ "env.py": envWith(space) }, JSON.stringify(good));
    for (const [change, reason] of [
      [{ d: 3 }, /from 0 to 2/],
      [{ d: 0.5 }, /one integer/],
      [{ b: [0, Number.POSITIVE_INFINITY] }, /infinite/],
      [{ b: [0, Number.NaN] }, /NaN/],
      [{ b: 0 }, /shape \(2,\)/],
      [{ b: ["0", "0"] }, /array of numbers/],
      [{ m: [0.5, 0] }, /whole/],
      [{ extra: 0 }, /the keys/],
    ]) {
      const played = stage.play(
        statelessPolicy(() => ({ ...good, ...change })),
        PAUSED,
        1,
      );
      await expect(played).rejects.toThrow(/outside the action space Dict/);
      await expect(played).rejects.toThrow(reason);
    }
  });

  test("files of one name keep their own siblings, even those imported late", async () => {
    const policy =
      "import early\ndef policy(_):\n    import late\n    from kit.part import C\n    return early.A + late.B + C\n";
    const folder = (name: string, scale: number) => ({
      [`${name}/policy.py`]: policy,
      [`${name}/early.py`]: `A = ${scale}`,
      [`${name}/late.py`]: `B = ${10 * scale}`,
      [`${name}/kit/part.py`]: `C = ${100 * scale}`,
    });
    const { stage, load } = await open({
      "env.py": envWith("Discrete(999)", "import late; reward = action + late.B"),
      "late.py": "B = 5000",
      ...folder("a", 1),
      ...folder("b", 2),
    });
    const [a, b] = [await load("a/policy.py"), await load("b/policy.py")];
    const returns = [];
    for (const each of [a, b, a]) returns.push((await stage.play(each, PAUSED, 1)).counts.return);
    expect(returns).toEqual([5111, 5222, 5111]);
  });

  test("an episode that never ends is stopped, with the remedy", async () => {
    const { stage, load } = await open({
      "env.py": `${envWith("Discrete(2)")}\nEnv.step = lambda self, action: (0, 0.0, False, False, {})`,
      "policy.py": "def policy(_): return 0",
    });
    const seldom = createSchedule({ gaps: constantGaps(10_000), lag: 0 });
    await expect(stage.play(await load(), seldom, 1)).rejects.toThrow(/1,000,000 ticks.*--max-ticks/);
  });

  test("two players of one file have separate state, and a slow block is no hang", async () => {
    const policy = `
import itertools, time
def make_policy(seed):
    calls = itertools.count()
    return lambda observation: time.sleep(0.1) or next(calls) + observation["at"].size
`;
    const { stage, load } = await open({ "env.py": envWith("Discrete(99)"), "policy.py": policy }, "0", 700);
    const loaded = await load();
    const [one, other] = [loaded.start(1), loaded.start(1)];
    const answers = [];
    for (const player of [one, one, other]) answers.push(await player.decide({ at: [0] }, 0));
    expect(answers).toEqual([1, 2, 1]);
    expect((await stage.play(loaded, PAUSED, 10)).ticks).toBe(10);
  });
});

describe.skipIf(!pythonHas("gymnasium"))("what people bring", () => {
  test.each([
    ["Sequence(Box(0, 1, (1,)))", "[[0.5], [1]]"],
    ["Sequence(Dict(a=Discrete(2)), stack=True)", '[{"a": 1}]'],
    ["Sequence(Discrete(2), stack=True)", "[]"],
    ["OneOf([Discrete(2), Box(0, 1, (2,))])", "[1, [0, 0.5]]"],
    ["Graph(Box(0, 1, (1,)), Discrete(2))", '{"nodes": [[0], [1]], "edges": [1], "edge_links": [[0, 1]]}'],
    ["Text(4)", '"go"'],
    ["Dict({1: Discrete(2), 2: MultiBinary(2)})", '{"1": 0, "2": [0, 1]}'],
  ])("--idle expresses an action of %s, and so does the advice", async (space, idle) => {
    const files = { "env.py": envWith(space, "assert self.action_space.contains(action)") };
    const { stage, bridge } = await open(files, idle);
    expect(
      (
        await stage.play(
          (
            await bridge.loadPolicy(
              join(
                projectWith({
                  "p.py": `from gymnasium.spaces import *\npolicy = lambda o: ${space}.sample()`,
                }),
                "p.py",
              ),
            )
          ).policy,
          LATE,
          4,
        )
      ).ticks,
    ).toBe(4);
    const advice = await open(files, "no JSON").catch(({ message }) => message);
    await open(files, /written like '(.*?)'/.exec(advice)[1]);
  });

  test.each([
    [
      "make_env = type('VecEnv', (), dict(reset=0, step=0, action_space=0))",
      /vector environment of Stable-Baselines3.*make_vec/,
    ],
    [
      "import sys, types\nsys.modules['gym'] = types.SimpleNamespace(__version__='0.21.0')\n" +
        "make_env = type('Env', (), dict(__module__='gym.core', reset=0, step=0, action_space=0))",
      /old gym, 0.21.0.*shimmy/,
    ],
  ])("make_env is told what it gave: %#", (code, message) =>
    expect(open({ "env.py": code })).rejects.toThrow(message),
  );

  test.each([
    ["Box(0, 1, (2,))", "[0, 0]", "np.zeros((8, 2))"],
    ["Discrete(2)", "0", "np.array([0, 1, 1])"],
  ])("rows of actions in %s are told to be a Chunk", async (space, idle, answer) => {
    const { stage, load } = await open(
      { "env.py": envWith(space), "policy.py": `import numpy as np\npolicy = lambda o: ${answer}` },
      idle,
    );
    await expect(stage.play(await load(), LATE, 4)).rejects.toThrow(/return tickgap.Chunk\(actions\)/);
  });
});
