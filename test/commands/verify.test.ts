import { join } from "node:path";
import { expect, it } from "vitest";
import { readText } from "../../src/io/files.js";
import { expectRefusal, ROOT, scratchFile, tickgap, tickgapJson } from "../support/cli.js";

it("finds the bundled traces exact", async () => {
  const { episodes, exact } = await tickgapJson("verify");
  expect(episodes).toBeGreaterThan(10);
  expect(exact).toBe(episodes);
});

it("names the first field that differs, and exits with 1", async () => {
  const trace = JSON.parse(
    readText(join(ROOT, "recordings/traces/defend-the-center.jsonl.gz")).split("\n")[0],
  );
  trace.states[2].ammo++;
  const { code, stdout } = await tickgap(["verify", scratchFile("changed.jsonl", JSON.stringify(trace))]);
  expect(code).toBe(1);
  expect(stdout).toContain(`at tic ${trace.states[2].tic} in ammo`);
});

it("refuses a file with no episodes", () =>
  expectRefusal(["verify", scratchFile("empty.jsonl", "")], /no episodes/));
