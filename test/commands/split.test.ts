import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import {
  BIN,
  contentsOf,
  expectRefusal,
  ROOT,
  scratchFile,
  scratchFolder,
  tickgap,
  tickgapJson,
} from "../support/cli.js";

describe("split", () => {
  it("finds a quality component in original and none in ranked", async () => {
    const { scene, metric, games, splits } = await tickgapJson("split --baseline original");
    expect({ scene, metric, games }).toEqual({ scene: "defend-the-center", metric: "accuracy", games: 100 });
    const [{ schedule, time, policies }] = splits;
    expect(schedule).toBe("iid:8%");
    expect(time.low).toBeGreaterThan(2);
    expect(policies.original.quality.low).toBeGreaterThan(0);
    expect(policies.original.input.estimate + policies.original.policy.estimate).toBeCloseTo(
      policies.original.quality.estimate,
      9,
    );
    expect(policies.ranked.quality.high).toBeLessThan(2);
    expect(policies.ranked).toMatchObject({ remedy: "speed-up", verdict: "strong" });
  });

  it("prints and saves the same bytes on 1, 2 and 5 threads", async () => {
    const runs = [];
    for (const threads of [1, 2, 5]) {
      const out = scratchFolder();
      const { stdout } = await tickgap(
        `split --policy original --seeds 1..60 --threads ${threads} --out ${out}`,
      );
      runs.push({ stdout, files: contentsOf(out) });
    }
    expect(runs[0].stdout).toMatch(/^On iid:8%, original .*Lost to latency.*\n {2}tickgap (cure|split) /s);
    expect(runs[0].stdout.trimEnd().split("\n").length).toBeLessThanOrEqual(24);
    expect(runs[0].files["episodes.csv"]).toMatch(/^arm,schedule,seed,game,ticks,decisions,shots,hits/);
    expect(runs[1]).toEqual(runs[0]);
    expect(runs[2]).toEqual(runs[0]);
  });

  it("reports the accuracy of an arm that never fires as undefined", async () => {
    const { splits, warnings } = await tickgapJson("split --policy idle --seeds 1..6");
    expect(splits[0].policies.idle).toMatchObject({ quality: { estimate: null }, remedy: null });
    expect(warnings.join()).toMatch(/undefined: it has no shots/);
  });

  it("says what a tick-converted evaluation would have claimed", async () => {
    const { splits } = await tickgapJson("split --policy wide-cone --schedule fixed:50ms --seeds 1..6");
    const { metrics } = await tickgapJson("play --policy wide-cone --schedule converted:50ms --seeds 1..6");
    expect(splits[0].policies["wide-cone"].scores.converted).toEqual(metrics.accuracy);
  });

  it("warns of a schedule that leaves the teacher no better than idling", async () => {
    const { warnings } = await tickgapJson(
      "split --policy ranked --schedule iid:8% --schedule fixed:60s --seeds 1..6",
    );
    expect(warnings.filter((warning) => /doing nothing/.test(warning))).toEqual([
      expect.stringMatching(/^On fixed:60s/),
    ]);
  });

  it("keeps a label from becoming a formula in a spreadsheet", async () => {
    const out = scratchFolder();
    await tickgapJson(`split --policy @SUM(A1)=wide-cone --seeds 1..5 --out ${out}`);
    expect(contentsOf(out)["episodes.csv"]).toContain(`\n"'@SUM(A1)",`);
  });

  it.each([
    ["--scene moon", /Unknown scene "moon"/],
    ["--policy nobody", /Unknown policy "nobody"/],
    ["--policy localhost:8080", /write http:\/\/localhost:8080/],
    ["--schedule iid:100%", /under 100%/],
    ["--seeds 9..3", /reversed/],
    ["--seeds ..", /range of seeds/],
    ["--seeds 700000..700009", /was trained on seeds/],
    ["--seeds 1000000..9000000", /the limit is 4,000,000.*hours/],
    ["--metric luck", /has no "luck"/],
    ["--threads 0", /--threads: expected a whole number/],
    ["--baseline nobody", /not among the policies/],
    ["--speed", /unknown option/],
  ])("refuses %s", (flags, message) => expectRefusal(`split ${flags}`, message));

  it("refuses a model file that is cut off", () => {
    const model = readFileSync(join(ROOT, "models/defend-the-center/original.safetensors"));
    return expectRefusal(
      `split --policy ${scratchFile("cut.safetensors", model.subarray(0, 500_000))}`,
      /cut\.safetensors/,
    );
  });
});

describe("--out", () => {
  const quick = "split --policy wide-cone --seeds 1..5";

  it("runs the same plan again, and refuses another without touching the folder", async () => {
    const out = scratchFolder();
    await tickgapJson(`${quick} --out ${out}`);
    const before = contentsOf(out);
    await tickgapJson(`${quick} --schedule iid:8% --out ${out}`);
    await expectRefusal(`${quick} --schedule none --out ${out}`, /another plan: it differs in schedule/);
    expect(contentsOf(out)).toEqual(before);
  });

  it.each(["result.json", "episodes.csv"])("does not overwrite someone else's %s", async (name) => {
    const out = scratchFolder();
    writeFileSync(join(out, name), "{}");
    await expectRefusal(`${quick} --out ${out}`, /Choose another --out/);
    expect(contentsOf(out)).toEqual({ [name]: "{}" });
  });

  it("leaves nothing behind after bad input", async () => {
    const out = join(scratchFolder(), "new");
    await expectRefusal(`${quick} --baseline nobody --out ${out}`, /--baseline/);
    expect(existsSync(out)).toBe(false);
  });

  it("keeps a second run out, and stops on Ctrl-C with only whole lines on disk", async () => {
    const out = scratchFolder();
    const command = `split --policy wide-cone --seeds 1..100000 --threads 1 --out ${out}`;
    const child = spawn(process.execPath, [BIN, ...command.split(" ")]);
    try {
      await vi.waitUntil(() => existsSync(join(out, "unfinished.jsonl")), 60_000);
      await expectRefusal(command, /Another run is writing/);
    } finally {
      child.kill("SIGINT");
    }
    expect(await once(child, "exit")).toEqual([130, null]);
    expect(contentsOf(out)).toEqual({ "unfinished.jsonl": expect.stringMatching(/\n$/) });
  });
});

describe("sweep", () => {
  it("covers the paper's seven schedules", async () => {
    const { splits } = await tickgapJson("sweep --policy teacher");
    expect(splits.map(({ skippedShare }) => Math.round(100 * skippedShare))).toEqual([
      0, 4, 8, 12, 16, 20, 10,
    ]);
    expect(splits.map(({ policies }) => policies.teacher.quality.high)).toEqual(Array(7).fill(0));
  });

  it("is safe up to the first latency that may cost more than the margin, and too slow from the first that surely does", async () => {
    const sweep = "sweep --policy teacher --schedule none --seeds 1..30";
    const { scan, ...teacher } = (await tickgapJson(`${sweep} --margin 40`)).budgets.teacher;
    const unsure = scan.find(({ speedGain }) => speedGain.high > 40);
    expect(scan.map(({ speedGain }) => speedGain.low > 40)).toEqual([
      ...Array(scan.length - 1).fill(false),
      true,
    ]);
    expect(teacher).toMatchObject({
      end: "found",
      ticks: unsure.ticks - 1,
      latencyMs: expect.closeTo(((unsure.ticks - 1) * 1000) / 35, 9),
      tooSlowFromTicks: scan.at(-1).ticks,
    });
    expect(teacher.tooSlowFromTicks).toBeGreaterThan(unsure.ticks);
    const { budgets } = await tickgapJson(`${sweep} --margin 99 --budget-ticks 3`);
    expect(budgets.teacher).toMatchObject({ end: "beyond-range", ticks: 3 });
  });

  it("rounds each end of the budget so that it stays true", async () => {
    const { stdout } = await tickgap("sweep --policy teacher --schedule none --seeds 1..10");
    expect(stdout.replace(/\s+/g, " ")).toContain("up to 28.5 ms (1 tick). From 28.6 ms");
  });

  it("sets no limit on a policy whose loss is only noise", async () => {
    const scene = scratchFile(
      "noise.mjs",
      `export default {
        tickMs: 20, lag: 0, idle: 0, metrics: { score: { count: "score", better: "higher", margin: 1 } },
        policies: { echo: { start: () => ({ decide: (tick) => tick }) } },
        start: (seed) => ({
          tick: 0, sum: 0,
          get done() { return this.tick === 30; },
          observe() { return this.tick; },
          step(action) { this.tick++; this.sum += action; },
          counts() { return { score: 10 * Math.sin(this.sum * (seed + 0.37) * 7919) }; },
        }),
      };`,
    );
    const sweep = `sweep --scene ${scene} --policy echo --schedule none --seeds 1..12 --budget-ticks 5`;
    expect((await tickgapJson(sweep)).budgets.echo).toMatchObject({ end: "unsettled", tooSlowFromMs: null });
    expect((await tickgap(sweep)).stdout).toMatch(/inconclusive: none up to 100 ms/);
  });
});

describe("play", () => {
  it("gives the teacher's totals and skipped share", async () => {
    const { totals, metrics, skippedShare } = await tickgapJson(
      "play --policy teacher --schedule fixed:50ms",
    );
    expect(totals).toMatchObject({ hits: 1719, shots: 2299, ticks: 110908 });
    expect(metrics.accuracy.estimate).toBeCloseTo((100 * 1719) / 2299, 9);
    expect(skippedShare).toBeCloseTo(0.5, 2);
  });

  it("refuses several policies", () => expectRefusal("play --policy original --policy ranked", /one policy/));
});

describe("where waiting pays", () => {
  it("puts a negative component as a gain, and does not advise what would do harm", async () => {
    const { stdout } = await tickgap("split --scene deadly-corridor --policy teacher --schedule fixed:60ms");
    const text = stdout.replaceAll("\n", " ");
    expect(text).toMatch(/gains? [\d.]+ points from latency/);
    expect(text).toMatch(/teacher may need no fix, but this run cannot show/);
  });
});
