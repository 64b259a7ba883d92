import { expect, it } from "vitest";
import { scratchFile, tickgapJson } from "../support/cli.js";

/** A walk that ends only at its goal. */
const WALK = `export default {
  tickMs: 10, lag: 0, idle: 0,
  metrics: { duration: { count: "ticks", better: "lower" } },
  teacher: { start: () => ({ decide: () => 1 }) },
  start(seed) {
    let place = seed;
    return { tick: 0, get done() { return place >= 30; }, observe: () => place, counts: () => ({}),
      step(action) { place += action; this.tick++; } };
  },
};`;

it("splits a scene that idling never ends", async () => {
  const { splits } = await tickgapJson(
    `split --scene ${scratchFile("walk.mjs", WALK)} --policy teacher --schedule fixed:40ms --seeds 1..6`,
  );
  expect(splits[0].time).toEqual({ estimate: 3, low: 3, high: 3 });
});
