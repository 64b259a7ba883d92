// A result belongs to what was really played, however a policy comes by its weights.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runStudy } from "tickgap";
import { describe, expect, it, vi } from "vitest";
import { sha256 } from "../../src/io/files.js";
import { BIN, contentsOf, expectRefusal, tickgap, tickgapJson } from "../support/cli.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { hasRedis, startRedis, startWorker } from "../support/redis.js";
import { projectWith } from "../support/user-files.js";

/** The score is the sum of ten actions. While a file named `hang` exists, seed 5 does not start. */
const SCENE = `
import { existsSync } from "node:fs";
export default {
  tickMs: 20, lag: 0, idle: 0, metrics: { score: { count: "score", better: "higher" } },
  start(seed) {
    while (seed === 5 && existsSync("hang"));
    return {
      tick: 0, score: 0,
      get done() { return this.tick === 10; },
      observe: () => seed,
      step(action) { this.tick++; this.score += action; },
      counts() { return { score: this.score }; },
    };
  },
};`;
const STUDY = (policy) =>
  `scene: scene.mjs\narms: { p: ${policy} }\nschedules: [none]\nseeds: 1..6\nhypotheses: [{ name: It scores, contrast: score, above: 0 }]\n`;

const NATIVE = `
import ctypes
libc = ctypes.CDLL(None)
text = ctypes.create_string_buffer(16)
libc.read(libc.open(b"weights.txt", 0), text, 15)
weights = text.value.split()
def policy(seed):
    return int(weights[0 if seed == 1 else -1])
`;

/** Each way to come by weights: the policy's file and text, the weights' file and text, and what a refusal names. */
const WAYS = [
  [
    "a script's import",
    "p.mjs",
    'import w from "./w.mjs"; export const policy = () => w;',
    "w.mjs",
    "export default N;",
  ],
  ["a script's require", "p.cjs", 'const w = require("./w.json"); exports.policy = () => w;', "w.json", "N"],
  [
    "a script's read",
    "p.ts",
    'import { readFile } from "node:fs/promises"; export const makePolicy = async () => { const w = Number(await readFile("w.txt")); return () => w; };',
    "w.txt",
    "N",
  ],
  ["Python's import", "p.py", "from w import W\ndef policy(_): return W", "w.py", "W = N"],
  ["Python's open", "p.py", "W = int(open('w.txt').read())\ndef policy(_): return W", "w.txt", "N"],
  ["native code", "p.py", NATIVE, "weights.txt", "N", "p.py"],
].map(([name, policy, code, weights, text, blamed = weights]) => ({
  name,
  policy,
  code,
  weights,
  text,
  blamed,
}));

const hasPython = pythonHas("ctypes");
const PYTHON_FLAGS = ["--python", PYTHON];

function project({ policy, code, weights, text }, weight = 1) {
  const cwd = projectWith({ "scene.mjs": SCENE, "a.yaml": STUDY(policy), [policy]: code });
  const train = (value) => writeFileSync(join(cwd, weights), text.replace("N", value));
  train(weight);
  const play = (...flags) => [
    ..."play --scene scene.mjs --schedule none --seeds 1..6 --policy".split(" "),
    policy,
    ...PYTHON_FLAGS,
    ...flags,
  ];
  return { cwd, train, play };
}

/** Leaves an unfinished run in `out`, with seeds 1 to 4 played. */
async function interrupt({ cwd, play }) {
  writeFileSync(join(cwd, "hang"), "");
  const child = spawn(process.execPath, [BIN, ...play("--out", "out", "--threads", "1")], {
    cwd,
    stdio: "ignore",
  });
  const journal = join(cwd, "out/unfinished.jsonl");
  await vi.waitUntil(
    () => existsSync(journal) && readFileSync(journal, "utf8").split('"score"').length > 4,
    60_000,
  );
  child.kill("SIGKILL");
  await once(child, "exit");
  rmSync(join(cwd, "hang"));
}

for (const way of WAYS) {
  describe.skipIf(way.policy.endsWith(".py") && !hasPython)(`weights from ${way.name}`, () => {
    const naming = (before) => new RegExp(`${before}.*${way.blamed.replace(".", "\\.")}`);

    it("stop a resumed run from mixing two models, and a rerun from overwriting a result", async () => {
      const own = project(way);
      const { cwd, train, play } = own;
      await interrupt(own);
      train(2);
      await expectRefusal(play("--out", "out"), naming("an unfinished run of another plan"), { cwd });
      train(1);
      expect((await tickgapJson(play("--out", "out"), { cwd })).totals.score).toBe(60);
      const result = contentsOf(join(cwd, "out"));
      train(2);
      await expectRefusal(play("--out", "out"), naming("the result of another plan"), { cwd });
      expect(contentsOf(join(cwd, "out"))).toEqual(result);
    });

    it("are part of a frozen study", async () => {
      const { cwd, train } = project(way);
      const study = (verb) => ["study", verb, join(cwd, "a.yaml"), ...PYTHON_FLAGS];
      await tickgapJson(study("freeze"));
      expect((await tickgapJson(study("run"))).study.status).toBe("preregistered");
      train(2);
      await expectRefusal(study("run"), naming("changed since it was frozen"));
    });

    it.skipIf(!hasRedis)(
      "are loaded afresh by a worker for each run, and never pooled with another worker's",
      async () => {
        const { url } = await startRedis();
        const { cwd, train, play } = project(way);
        const first = await startWorker(url, cwd, PYTHON_FLAGS);
        expect((await tickgapJson(play("--queue", url), { cwd })).totals.score).toBe(60);
        train(2);
        expect((await tickgapJson(play("--queue", url), { cwd })).totals.score).toBe(120);

        // The first worker hangs on one seed, so the second must take some.
        await startWorker(url, project(way, 3).cwd, PYTHON_FLAGS);
        writeFileSync(join(cwd, "hang"), "");
        await expectRefusal(play("--queue", url, "--seeds", "1..40"), new RegExp(`${way.blamed}.* worker`), {
          cwd,
        });
        first.kill("SIGKILL");
      },
    );
  });
}

describe.skipIf(!hasPython)("in Python", () => {
  const late = { policy: "p.py", weights: "w.txt", text: "N" };

  it("a file that is first read midway joins the journal and the plan", async () => {
    const own = project({
      ...late,
      code: "def policy(seed): return int(open('w.txt').read()) if seed == 3 else 0",
    });
    const { cwd, train, play } = own;
    await interrupt(own);
    train(2);
    await expectRefusal(play("--out", "out"), /unfinished run of another plan: it differs in w\.txt\./, {
      cwd,
    });
    train(1);
    const resumed = await tickgapJson(play("--out", "out"), { cwd });
    expect(resumed.plan.files["w.txt"]).toBe(sha256("1"));
    expect(resumed).toEqual(await tickgapJson(play(), { cwd }));
  });

  it("a file that changes during the run stops it", async () => {
    const code = `import time
def make_policy(seed):
    weight = int(open('w.txt').read())
    if seed == 3:
        open('w.txt', 'w').write('2')
        time.sleep(0.05)
    return lambda _: weight`;
    const { cwd, play } = project({ ...late, code });
    await expectRefusal(play("--threads", "1"), /w\.txt has changed since the run first read it/, { cwd });
  });

  it("a file that the code writes and reads back is its own, and packages and keys are not hashed", async () => {
    const code = `import json
open('.env').read()
def policy(seed):
    with open('scratch.txt', 'w') as file: file.write(str(seed))
    return json.load(open('scratch.txt'))`;
    const { cwd, play } = project({ ...late, weights: ".env", code });
    const { plan, totals } = await tickgapJson(play("--threads", "1"), { cwd });
    expect([Object.keys(plan.files), totals.score]).toEqual([["scene.mjs", "p.py"], 210]);
  });

  it("native weights that the first seed does not show still overwrite no result", async () => {
    const { cwd, train, play } = project(WAYS.at(-1), "1 1");
    await tickgapJson(play("--out", "out"), { cwd });
    const result = contentsOf(join(cwd, "out"));
    train("1 2");
    await expectRefusal(play("--out", "out"), /episodes\.csv holds other episodes than p\.py played now/, {
      cwd,
    });
    expect(contentsOf(join(cwd, "out"))).toEqual(result);
  });

  it("a package's new version only warns", async () => {
    const cwd = projectWith({
      "scene.mjs": SCENE,
      "p.py": "import sys\nsys.path.append('site-packages')\nimport library\ndef policy(_): return 1",
      "site-packages/library.py": "__version__ = '1.0'",
    });
    const play = [
      "play",
      ..."--scene scene.mjs --policy p.py --seeds 1..5 --out out".split(" "),
      ...PYTHON_FLAGS,
    ];
    expect((await tickgapJson(play, { cwd })).plan.packages.library).toBe("1.0");
    writeFileSync(join(cwd, "site-packages/library.py"), "__version__ = '1.0.1'");
    expect(await tickgap(play, { cwd })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/library was version 1\.0 .* now 1\.0\.1/),
    });
  });
});

it("runs two studies at once, each with its own files and working folder", async () => {
  const before = process.cwd();
  const runs = [1, 2].map((weight) => runStudy(join(project(WAYS[2], weight).cwd, "a.yaml")));
  expect(process.cwd()).toBe(before);
  expect((await Promise.all(runs)).map(({ study }) => study.hypotheses[0].found.estimate)).toEqual([10, 20]);
});
