import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { expectRefusal, ROOT, tickgap, tickgapJson } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

const example = (name: string) => readFileSync(join(ROOT, "examples/catch", name), "utf8");

/** Adds up its actions over ten ticks. */
const SUM_SCENE = `
export default {
  tickMs: 10, lag: 0, idle: [0], metrics: { sum: { count: "sum", better: "higher" } },
  start: () => ({ tick: 0, sum: 0, done: false,
    observe() { return Float64Array.of(this.tick, Infinity); },
    step([amount]) { this.sum += amount; this.done = ++this.tick === 10; },
    counts() { return { sum: this.sum }; } }),
};`;

function installedIn(files: Record<string, string>) {
  const cwd = projectWith(files);
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/tickgap"));
  return { cwd };
}

describe("a user's TypeScript or JavaScript", () => {
  test.each(["commonjs", "module"])("every form of a policy plays alike in a %s project", async (type) => {
    const chaser = 'import { policy as chase } from "./chaser";\n';
    const policies = {
      "chaser.ts": example("chaser.ts"),
      "bare.ts": `${chaser}export default async (view: any) => { console.log("{"); return chase(view); };`,
      "object.ts": `${chaser}import { chunk, statelessPolicy } from "tickgap";\nexport default statelessPolicy((view) => chunk([chase(view)]));`,
      "factory.js": `${chaser}export const makePolicy = async (seed) => (view) => ["left", "stay", "right"][chase(view) + 1];`,
      "class.ts": `${chaser}export default class { decide(view) { return chase(view); } }`,
      "old.cjs":
        "exports.policy = ({ ball, paddle }) => Math.abs(ball - paddle) < 0.03 ? 0 : Math.sign(ball - paddle);",
    };
    const project = installedIn({
      "package.json": JSON.stringify({ type }),
      "scene.ts": example("scene.ts"),
      ...policies,
    });
    const { splits } = await tickgapJson(
      `split --scene scene.ts --schedule fixed:60ms --seeds 1..2 --threads 1 --policy ${Object.keys(policies).join(" ")}`,
      project,
    );
    const gaps = Object.values(splits[0].policies).map(({ gap }) => gap.estimate);
    expect(gaps[0]).toBeGreaterThan(0);
    expect(gaps).toEqual(Array(6).fill(gaps[0]));
  });

  test("an array that the policy refills does not change a decision that is waiting", async () => {
    const cwd = projectWith({
      "scene.mjs": SUM_SCENE,
      "refill.mjs": "const action = [0]; export default ([tick]) => { action[0] = tick; return action; };",
    });
    const { totals } = await tickgapJson(
      "play --scene scene.mjs --policy refill.mjs --schedule none --lag 3 --seeds 1 --threads 1",
      { cwd },
    );
    expect(totals.sum).toBe(0 + 1 + 2 + 3 + 4 + 5 + 6);
  });

  test("a job may take longer than the time-out, so long as no call does", async () => {
    const cwd = projectWith({
      "scene.mjs": SUM_SCENE,
      "slow.mjs": "export default () => new Promise((answer) => setTimeout(answer, 40, [1]));",
    });
    const { totals } = await tickgapJson(
      "play --scene scene.mjs --policy slow.mjs --schedule none --seeds 1 --threads 1 --timeout 500ms",
      { cwd },
    );
    expect(totals.sum).toBe(10);
  });

  test.each([
    ["() => { for (;;); }", /mine on none, seed 7: the policy gave no answer within 0.3 s/],
    ["() => new Promise(() => {})", /mine on none, seed 7: the policy gave no answer/],
    ["() => process.exit(3)", /mine on none, seed 7: .*exit code 3/],
    ['() => "jump"', /seed 7: The policy's action 'jump' is outside .* 1 \(turn-left\)/],
    ["() => {}", /gave no action/],
    ["5", /mine.mjs: Found no policy/],
  ])("the policy %s stops the run", (source, message) =>
    expectRefusal("play --policy mine.mjs --seeds 7 --threads 1 --timeout 300ms", message, {
      cwd: projectWith({ "mine.mjs": `export default ${source};` }),
    }),
  );

  test.each(["mine.cts", "mine.mts"])(
    "an exception in %s shows the user's line, and none of ours",
    async (file) => {
      const cwd = projectWith({ [file]: "type Any = unknown;\n\nexport default (view) => view.no.such;" });
      const { code, stderr } = await tickgap(`play --policy ${file} --seeds 7 --threads 1`, { cwd });
      expect(stderr).toMatch(
        /^error: mine on none, seed 7: TypeError.*\n +at .*mine\..ts:3:\d+\) \[user-code-failed\]\n$/,
      );
      expect(code).toBe(2);
    },
  );

  test("a scene that hangs is told from its policy", () =>
    expectRefusal(
      "play --scene scene.mjs --policy idle --threads 1 --timeout 300ms",
      /the scene gave no answer/,
      {
        cwd: projectWith({ "scene.mjs": SUM_SCENE.replace("this.sum += amount", "for (;;) {}") }),
      },
    ));

  test("a scene's faulty part is named", () =>
    expectRefusal("play --scene scene.mjs --policy idle --threads 1", /scene.mjs: metrics.sum.better/, {
      cwd: projectWith({ "scene.mjs": SUM_SCENE.replace("higher", "more") }),
    }));
});

describe.skipIf(!pythonHas())("a Python policy", () => {
  test("plays a bundled scene as its twin in JavaScript does", async () => {
    const cwd = projectWith({
      "py.py": 'def policy(view):\n    return "fire" if view["ready"] and view["monsters"] else 9\n',
      "js.mjs": "export default (view) => (view.ready && view.monsters.length > 0 ? 4 : 9);",
    });
    const [python, twin] = await Promise.all(
      ["py.py", "js.mjs"].map((file) =>
        tickgapJson(`play --policy ${file},hold=2 --seeds 1..2 --threads 1 --python ${PYTHON}`, { cwd }),
      ),
    );
    expect(python.totals.shots).toBeGreaterThan(0);
    expect(python.totals).toEqual(twin.totals);
  });
});

test("rows of actions are told to be a chunk", async () => {
  const project = installedIn({
    "scene.mjs": SUM_SCENE,
    "rows.mjs": "export const policy = () => [[1], [2]];",
  });
  await expectRefusal(
    "play --scene scene.mjs --policy rows.mjs --seeds 1..2",
    /return chunk\(actions\)/,
    project,
  );
});
