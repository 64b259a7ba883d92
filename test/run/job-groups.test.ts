import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { inGroups, MOST_IN_GROUP } from "../../src/run/job-groups.js";

/** Each item has a cost, and a group's time is up at 10. */
async function send(costs, lanes) {
  const [finished, sizes] = [[], []];
  let [open, mostOpen] = [0, 0];
  const add = inGroups(lanes, async (items) => {
    mostOpen = Math.max(mostOpen, ++open);
    sizes.push(items.length);
    await setImmediate();
    let [spent, done] = [0, 0];
    for (; done < items.length && spent < 10; done++) spent += costs[items[done]];
    finished.push(...items.slice(0, done));
    open--;
    return { done, hadTimeLeft: spent < 10 };
  });
  for (const item of costs.keys()) add(item);
  while (open > 0) await setImmediate();
  return { finished, sizes, mostOpen };
}

test("each item is done once, whatever the items cost", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(0, 0, 0, 1, 50), { size: "medium" }),
      fc.integer({ min: 1, max: 4 }),
      async (costs, lanes) => {
        const { finished, mostOpen } = await send(costs, lanes);
        expect(finished.sort((one, other) => one - other)).toEqual([...costs.keys()]);
        expect(mostOpen).toBe(Math.min(lanes, costs.length));
      },
    ),
  );
});

test("quick items travel in groups, and slow ones alone", async () => {
  expect(Math.max(...(await send(Array(500).fill(0), 2)).sizes)).toBe(MOST_IN_GROUP);
  expect(Math.max(...(await send(Array(500).fill(50), 2)).sizes)).toBe(1);
});
