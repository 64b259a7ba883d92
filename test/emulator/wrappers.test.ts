import fc from "fast-check";
import { expect, it } from "vitest";
import { holding, stale } from "../../src/emulator/wrappers.js";
import { statelessPolicy } from "../../src/engine/policy.js";

const echo = statelessPolicy((tick) => tick);
const awaitedEcho = statelessPolicy(async (tick) => tick);

async function answers(policy, ticks) {
  const player = policy.start(0);
  const all = [];
  for (const tick of ticks) all.push(await player.decide(tick, tick));
  return all;
}

it("holds a decision for k ticks after the one that it was made on", async () => {
  expect(await answers(holding(echo, 2), [0, 1, 2, 3, 4, 7, 8])).toEqual([0, 0, 0, 3, 3, 7, 7]);
  expect(await answers(holding(awaitedEcho, 1), [0, 1, 2, 3])).toEqual([0, 0, 2, 2]);
});

it("answers with the newest decision that is k ticks old, and idles until there is one", () =>
  fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(fc.nat(40)),
      fc.nat(9),
      fc.constantFrom(echo, awaitedEcho),
      async (unsorted, age, policy) => {
        const ticks = unsorted.toSorted((one, other) => one - other);
        const expected = ticks.map((now) => ticks.findLast((tick) => tick <= now - age) ?? "idle");
        expect(await answers(stale(policy, age, "idle"), ticks)).toEqual(expected);
      },
    ),
  ));
