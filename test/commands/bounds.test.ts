import { describe, expect, it } from "vitest";
import { expectRefusal, scratchFile, scratchFolder, tickgap, tickgapJson } from "../support/cli.js";

describe("bounds", () => {
  it("solves the shipped example from any folder", async () => {
    const { code, stdout } = await tickgap("bounds --details", { cwd: scratchFolder() });
    expect(code).toBe(0);
    expect(stdout).toMatch(/Lemma 1\) +(\S+) = \1 +(\S+) = \2\n/);
    expect(stdout).toMatch(/Both propositions hold/);
  });

  it("gives the components that split finds by playing the same file", async () => {
    const flags = "examples/tracking.json --policy student --schedule bursty:20% --lag 1";
    const [{ emulator }] = (await tickgapJson(`bounds ${flags}`)).cases;
    const [{ time, policies }] = (await tickgapJson(`split --scene ${flags} --seeds 1..1000`)).splits;
    for (const [exact, { estimate, low, high }] of [
      [emulator.time, time],
      [emulator.quality, policies.student.quality],
    ]) {
      expect(Math.abs(exact - estimate)).toBeLessThan(high - low);
      expect(high - low).toBeLessThan(1);
    }
  });

  it("refuses what it cannot solve", async () => {
    await expectRefusal(["bounds", scratchFile("w.json", '{"version": 1,')], /w.json: not valid JSON/);
    await expectRefusal("bounds --policy pupil", /has no policy "pupil". It has teacher, student/);
    await expectRefusal("bounds --schedule fixed:60ms,inflight=2", /cannot be solved exactly/);
  });
});
