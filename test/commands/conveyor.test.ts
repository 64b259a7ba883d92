import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { serveDecider } from "../../dist/live/decider-server.js";
import {
  contentsOf,
  expectRefusal,
  ROOT,
  scratchFile,
  scratchFolder,
  tickgap,
  tickgapJson,
} from "../support/cli.js";

describe("the default grid", () => {
  let result: Awaited<ReturnType<typeof tickgapJson>>;
  const cell = (policy: string, delayMs: number) =>
    result.cells.find((other) => other.policy === policy && other.delayMs === delayMs);
  beforeAll(async () => {
    result = await tickgapJson("conveyor");
  });

  test("the teacher's cost is flat through 380 ms, and from 400 ms all policies cost the same", () => {
    const costs = (keep) => result.cells.filter(keep).map(({ costPerPart }) => costPerPart);
    expect(costs(({ policy, delayMs }) => policy === "teacher" && delayMs <= 380)).toEqual(
      Array(6).fill(cell("teacher", 0).costPerPart),
    );
    expect(costs(({ delayMs }) => delayMs >= 400)).toEqual(Array(8).fill(cell("teacher", 400).costPerPart));
  });

  test("past the deadline, the interaction is minus the quality at zero delay", () => {
    for (const policy of ["original", "untrained", "random"]) {
      const { estimate, low } = cell(policy, 0).quality;
      expect(low).toBeGreaterThan(0);
      expect(cell(policy, 600).interaction.estimate).toBeCloseTo(-estimate, 9);
      expect(cell(policy, 600).interaction.high).toBeCloseTo(-low, 9);
    }
  });

  test("a round trip that makes the decider late at 380 ms counts as time, and not as quality", () => {
    expect([cell("teacher", 380).lateShare, cell("original", 380).lateShare]).toEqual([0, 1]);
    expect(cell("original", 380).quality.estimate).toBe(0);
    expect(cell("original", 380).time).toEqual(cell("teacher", 400).time);
    expect(result.tolerances).toMatchObject([
      { policies: ["teacher", "random"], delayMs: 380 },
      { policies: ["original", "untrained"], delayMs: 376.3 },
    ]);
  });

  test("the causes add up to the cost", () => {
    for (const { causes, costPerPart } of result.cells) {
      expect(Object.values<number>(causes).reduce((one, other) => one + other)).toBeCloseTo(
        costPerPart.estimate,
        9,
      );
    }
  });

  test("a waiting belt costs what zero delay does", async () => {
    const { cells } = await tickgapJson("conveyor --belt waiting --policy original --delay 0.6s");
    expect(cells).toMatchObject([
      { delayMs: 600, lateShare: 0, costPerPart: cell("original", 0).costPerPart },
    ]);
  });
});

test("threads change nothing that is saved, and a line file is part of the plan", async () => {
  const folders = [scratchFolder(), scratchFolder()];
  const command = "conveyor --line examples/line.yaml --servers 2 --jitter 50ms --delay 300ms,420ms";
  const [{ stdout }] = await Promise.all(
    folders.map((folder, index) =>
      tickgap(`${command} --threads ${index + 1} --out ${folder}`, { cwd: ROOT }),
    ),
  );
  expect(stdout).toMatch(/tolerates\sis\s3\d\d/);
  expect(contentsOf(folders[1])).toEqual(contentsOf(folders[0]));
  expect(JSON.parse(readFileSync(join(folders[0], "result.json"), "utf8")).plan.files).toHaveProperty([
    "examples/line.yaml",
  ]);
});

test("a latency log is replayed as the delay, with its what-if settings", async () => {
  const log = scratchFile("log.csv", `latency_ms\n${"100\n500\n100\n100\n".repeat(25)}`);
  const { cells } = await tickgapJson(
    `conveyor --policy teacher --delay latency:${log} latency:${log},scale=0.5`,
  );
  expect(cells).toMatchObject([
    { delayMs: null, lateShare: 0.25 },
    { delayMs: null, lateShare: 0 },
  ]);
});

test("the decider is not evaluated on the parts that it learned from", () =>
  expectRefusal("conveyor --seeds 700000..700009", /original was trained on seeds/));

test("the decider behind a URL costs what it does in process", async () => {
  const server = await serveDecider(join(ROOT, "models/conveyor/original.safetensors"));
  onTestFinished(() => server.close());
  const { cells } = await tickgapJson(`conveyor --policy original ${server.url} --delay 0 --parts 30`);
  expect(cells[0].costPerPart.estimate).toBeGreaterThan(0);
  expect({ ...cells[1], policy: "original" }).toEqual(cells[0]);
});
