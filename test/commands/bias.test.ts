import { describe, expect, it } from "vitest";
import { burstyHost, independentHost } from "../../src/emulator/markov-host.js";
import { augment } from "../../src/theory/process.js";
import { expectedReturn } from "../../src/theory/values.js";
import { readWorld } from "../../src/theory/world-file.js";
import { expectRefusal, tickgapJson } from "../support/cli.js";

describe("bias", () => {
  it("covers the exact bias, κ and cost of one skip on a finite world", async () => {
    const world = readWorld("examples/tracking.json");
    const exact = (host) => expectedReturn(augment(world, host, world), world.policies.get("teacher"));
    const skipping = (tick) => ({
      observes: (now) => now !== tick,
      next: (now) => [{ state: Math.min(now + 1, tick + 1), probability: 1 }],
    });
    const { runs, kappa, positions } = await tickgapJson(
      "bias --scene examples/tracking.json --share 20% --runs 1 5 --skip-at 1 30 --seeds 1..1000",
    );
    const pairs = [
      [kappa, (exact(independentHost(0.1)) - exact(independentHost(0.3))) / 20],
      ...runs.map(({ run, bias }) => [bias, exact(burstyHost(0.2, run)) - exact(independentHost(0.2))]),
      ...positions.map(({ tick, loss }) => [loss, exact(independentHost(0)) - exact(skipping(tick))]),
    ];
    expect(pairs).toHaveLength(5);
    for (const [{ low, high }, value] of pairs) {
      expect(low).toBeLessThan(value);
      expect(high).toBeGreaterThan(value);
    }
    expect(runs[1].bias.low).toBeGreaterThan(runs[1].kappaBound);
  });

  it("refuses a share or a run that no bursty host has", async () => {
    await expectRefusal("bias --share 60%", /--share: expected a share above 0 and up to 50%/);
    await expectRefusal("bias --runs 0.5", /--runs: expected a number from 1/);
  });
});
