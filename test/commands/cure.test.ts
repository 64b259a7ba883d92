import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { expectRefusal, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";
import { FOLLOW_FILES } from "../support/follow.js";
import { PYTHON, pythonHas } from "../support/python.js";
import { projectWith } from "../support/user-files.js";

/** The words of a command, as a shell reads them. */
const wordsOf = (command) =>
  execFileSync("sh", ["-c", `printf '%s\\n' ${command}`])
    .toString()
    .trim()
    .split("\n")
    .slice(1);
const namesOf = ({ cures }) => cures.flatMap(({ name, changes }) => (changes ? [] : name)).sort();

async function expectOwnScores({ cures }, metric, more = [], options = {}) {
  for (const { command, score } of cures) {
    const { metrics } = await tickgapJson([...wordsOf(command), ...more], options);
    expect(metrics[metric].estimate, command).toBe(score.estimate);
  }
}

describe("cure", () => {
  it("ranks the changes to a log, and each row's command gives that row's score", async () => {
    const { policies } = await tickgapJson(
      "cure --policy original --schedule examples/latency.csv --seeds 1..12 --lag 2",
    );
    const { now, cures } = policies.original;
    expect(namesOf(policies.original)).toEqual([
      "cut-tail",
      "faster-2x",
      "faster-4x",
      "imitate",
      "instant",
      "other-hold",
      "pad",
      "pipeline",
      "predict",
    ]);
    expect(
      cures
        .filter(({ kind }) => kind === "ideal")
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["cut-tail", "imitate", "instant", "predict"]);
    const gains = cures.map(({ gain }) => gain.estimate);
    expect(gains).toEqual([...gains].sort((one, other) => other - one));
    expect(gains).toEqual(cures.map(({ score }) => expect.closeTo(score.estimate - now.estimate, 9)));
    await expectOwnScores(policies.original, "accuracy");
  });

  it("widens each gain to hold beside the others, ties what is the same, and names what else a cure worsens", async () => {
    const run = "--policy ranked --schedule fixed:50ms --seeds 1..30";
    const { cures, leastSpeedUp } = (await tickgapJson(`cure ${run}`)).policies.ranked;
    const named = Object.fromEntries(cures.map((cure) => [cure.name, cure]));
    const { speedGain } = (await tickgapJson(`split ${run}`)).splits[0].policies.ranked;
    expect(named.instant.gain.estimate).toBe(speedGain.estimate);
    expect(named.instant.gain.low).toBeLessThan(speedGain.low);
    expect(named.instant.tiedWith).toEqual(expect.arrayContaining(["faster-2x", "faster-4x"]));
    expect(named.instant.tiedWith).not.toContain("pipeline");
    expect(named.pipeline.inflight).toBe(2);
    expect(named["other-hold"].worsens).toHaveProperty("kills");
    expect(leastSpeedUp).toMatchObject({ factor: 1.75, isInstant: true });
  });

  it("leaves out what does not apply, and opens with which policy to deploy", async () => {
    const out = scratchFolder();
    const command = `cure --policy slow=ranked@fixed:90ms teacher --schedule bursty:4% --seeds 1..10 --out ${out}`;
    const { deploy, policies } = await tickgapJson(command);
    expect(namesOf(policies.teacher)).toEqual(["faster-2x", "faster-4x", "instant", "other-hold", "predict"]);
    expect(deploy.leads[0].lead.estimate).toBeCloseTo(
      policies.teacher.now.estimate - policies.slow.now.estimate,
      9,
    );
    expect((await tickgap(command)).stdout).toMatch(/Deploy teacher on bursty:4%\. .* leads slow by/);
    await expectRefusal("cure --schedule iid:4% iid:8%", /cure takes one schedule/);
  });

  it("is what a split points to", async () => {
    const { stdout } = await tickgap("split --policy original --schedule fixed:50ms --seeds 1..5");
    expect(stdout).toMatch(/\n {2}tickgap cure --policy original --schedule fixed:50ms --seeds 1\.\.5\n$/);
  });

  it.skipIf(!pythonHas("gymnasium"))("tries other clients for chunks, with no teacher", async () => {
    const project = { cwd: projectWith(FOLLOW_FILES) };
    const python = ["--python", PYTHON];
    const run =
      "cure --scene scene.py --policy chunks.py,execute=8 --forecast-ticks 0 --schedule fixed:150ms --seeds 1..5".split(
        " ",
      );
    const [own] = Object.values((await tickgapJson([...run, ...python], project)).policies);
    expect(namesOf(own).filter((name) => /client|pipeline|imitate/.test(name))).toEqual(
      ["blend", "ensemble", "every-4", "execute-2", "execute-4", "plain"].map((client) => `client-${client}`),
    );
    await expectOwnScores(own, "return", python, project);
  });
});

describe("--require", () => {
  const split = "split --policy original --schedule fixed:50ms --seeds 1..10 --json";

  it("passes only when the whole interval meets every claim", async () => {
    const { low, estimate, high } = JSON.parse((await tickgap(split)).stdout).splits[0].policies.original
      .speedGain;
    for (const [claims, code] of [
      [`speedGain<${high + 0.1} SCORE>10%`, 0],
      [`speedGain<=${high}`, 0],
      [`speedGain<${high}`, 1],
      [`speedGain<${estimate + 0.1}`, 1],
      [`speedGain>${low - 0.1} gap<0`, 1],
    ])
      expect((await tickgap(`${split} --require ${claims}`)).code, claims).toBe(code);
  });

  it("gates sweep, analyze and a study too", async () => {
    const sweep = await tickgap(
      "sweep --policy ranked --schedule none fixed:90ms --seeds 1..6 --budget-ticks 2 --require speedGain<5",
    );
    expect([sweep.code, sweep.stdout.match(/Failed: .*? on \S+/g)]).toEqual([
      1,
      ["Failed: speedGain<5 is not shown for ranked on fixed:90ms,"],
    ]);
    expect((await tickgap("analyze examples/episodes.csv --require score<0")).code).toBe(1);
    for (const [above, code] of [
      [1, 0],
      [99, 1],
    ]) {
      const study = `{scene: defend-the-center, arms: {a: ranked}, schedules: ["fixed:50ms"], seeds: 1..6, hypotheses: [{name: h, contrast: time, above: ${above}}]}`;
      const cwd = projectWith({ "study.yaml": study });
      expect((await tickgap("study run study.yaml --require-supported", { cwd })).code).toBe(code);
    }
  });

  it.each([
    ["speedGain", /expected a figure, < or >, and a number/],
    ["speed<5", /speed is no figure/],
    ["improvement>0", /needs a --baseline/],
    ["speedGain<500", /could never fail/],
  ])("refuses %s", (claim, message) => expectRefusal(`${split} --require ${claim}`, message));
});
