import fc from "fast-check";
import { expect, it } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { withWhatIf } from "../../src/schedules/requests.js";
import { parseSchedule } from "../../src/schedules/schedules.js";
import { slowVersion } from "../../src/schedules/slow-log.js";
import { mean, variance } from "../../src/stats/moments.js";

function slowOf(latencies, sorted = false) {
  const log = { latenciesMs: Float64Array.from(latencies), failed: new Uint8Array(latencies.length), sorted };
  return [...slowVersion(withWhatIf(parseSchedule("latency:log"), log), 10).latenciesMs];
}

it("is as long as the log, with three stalls of twice its longest and otherwise its own requests", () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: 1, max: 99 }), { minLength: 3, maxLength: 60 }),
      fc.boolean(),
      (latencies, sorted) => {
        const slow = slowOf(latencies, sorted);
        expect(slow).toHaveLength(latencies.length);
        expect(slow.filter((latency) => !latencies.includes(latency))).toEqual(
          Array(3).fill(2 * Math.max(...latencies)),
        );
      },
    ),
    { numRuns: 30 },
  );
});

it.each([false, true])("lies about two standard errors above independent latencies, sorted: %s", (sorted) => {
  const random = createRandom(1, "test");
  const errors = Array.from({ length: 20 }, () => {
    const latencies = Array.from({ length: 2500 }, () => (random() < 0.3 ? 20 : 10));
    const slow = slowOf(sorted ? [...latencies].sort() : latencies, sorted).filter((latency) => latency < 40);
    return (mean(slow) - mean(latencies)) / Math.sqrt(variance(latencies) / latencies.length);
  });
  expect(mean(errors)).toBeCloseTo(1.96, 0);
});

it("keeps a burst together", () => {
  const slow = slowOf(Array.from({ length: 400 }, (_, at) => (at >= 100 && at < 120 ? 50 : 10)));
  expect(slow.join()).toContain(Array(9).fill(50).join());
  expect(slow.filter((latency) => latency === 50).length).toBeGreaterThan(50);
});
