import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { BIN, scratchFile, scratchFolder, tickgap } from "../support/cli.js";

const ESCAPES = "\u001b]0;title\u0007\u001b[2J\u009b31m\u0008";
const CONTROL_CODE = /(?!\n)\p{Cc}/u;

it("lets no escape in a table or a study reach the terminal", async () => {
  const rows = Array.from({ length: 6 }, (_, row) => `a${ESCAPES}b,c${ESCAPES}d,0.${row},${row % 2}`);
  const table = scratchFile("a.csv", ["actor,category,confidence,correct", ...rows].join("\n"));
  const study = scratchFile(
    "a.yaml",
    JSON.stringify({
      title: `a${ESCAPES}b`,
      ...{ scene: "deadly-corridor", arms: { p: "idle" }, schedules: ["none"], seeds: "1..5" },
      hypotheses: [{ name: `c${ESCAPES}d`, contrast: "time", above: 0 }],
    }).replace("\u009b", "\\u009b"),
  );
  for (const command of [
    `deferral ${table}`,
    `deferral ${table} --json`,
    `study run ${study}`,
    `deferral ${ESCAPES}`,
  ]) {
    const { stdout, stderr } = await tickgap(command);
    expect(stdout + stderr).toMatch(/a ?b|u001b|Cannot read/);
    expect(stdout + stderr).not.toMatch(CONTROL_CODE);
  }
});

it.skipIf(!existsSync("/dev/full"))("says so when stdout cannot be written", () => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
  expect(spawnSync(process.execPath, [BIN, "schedule", "iid:8%"], { stdio, encoding: "utf8" })).toMatchObject(
    {
      status: 2,
      stderr: "error: Cannot write to stdout: no space left on device.\n",
    },
  );
});

it.skipIf(process.platform === "win32")("stops a long analysis at Ctrl-C, and writes nothing", async () => {
  // Uninterrupted, its 2,000 resamples take about a minute.
  const rows = Array.from({ length: 600_000 }, (_, row) => `0.${row},${row % 2}`);
  const table = scratchFile("a.csv", `confidence,correct\n${rows.join("\n")}`);
  const out = join(scratchFolder(), "out");
  const child = spawn(process.execPath, [BIN, "deferral", table, "--out", out]);
  const ended = Promise.all([once(child, "exit"), child.stdout.toArray(), child.stderr.toArray()]);
  await vi.waitUntil(() => existsSync(out), { timeout: 60_000 });
  await sleep(500);
  child.kill("SIGINT");
  const [[code], stdout, stderr] = await ended;
  expect([code, stdout.join(""), stderr.join("")]).toEqual([130, "", "Interrupted.\n"]);
  expect(readdirSync(join(out, ".."))).toEqual([]);
});
