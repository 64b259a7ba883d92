import fc from "fast-check";
import { expect, test } from "vitest";
import { Belt } from "../../src/conveyor/belt.js";
import { LINES, lineSchema } from "../../src/conveyor/line.js";
import { answerTimes, runLine } from "../../src/conveyor/run-line.js";
import { conveyorScene } from "../../src/conveyor/scene.js";
import { findTolerance } from "../../src/conveyor/tolerance.js";
import type { Policy } from "../../src/engine/policy.js";

const teacher = conveyorScene.teacher as Policy;
const random = conveyorScene.policies?.random as Policy;

async function run({ delayMs = 0, jitterMs = 0, roundTripMs = 0, seed = 1, policy = teacher, ...rest } = {}) {
  const operation = { line: LINES.A, belt: "running" as const, parts: 500, ...rest };
  const latencies = answerTimes(() => () => delayMs, jitterMs, roundTripMs);
  return (await runLine(operation, policy, [latencies], seed))[0].counts;
}

const perMinute = ({ parts, durationMs }) => ((60_000 * parts) / durationMs).toFixed(1);

test("an instant answer is on time with a delay of 380 ms, and one with any round trip is not", async () => {
  expect((await run({ delayMs: 380 })).late).toBe(0);
  expect((await run({ delayMs: 380, roundTripMs: 0.01 })).late).toBe(500);
});

test.each([
  [340, 0.1],
  [360, 0.3],
  [370, 0.4],
  [380, 0.5],
  [400, 0.7],
])("with ±50 ms of jitter, the late share at %d ms is %d", async (delayMs, share) => {
  expect((await run({ delayMs, jitterMs: 50, parts: 200_000 })).late / 200_000).toBeCloseTo(share, 2);
});

test("a running belt keeps its pace, and a waiting one pays for delay in parts a minute alone", async () => {
  expect(perMinute(await run({ delayMs: 600 }))).toBe("249.7");
  const waiting = await Promise.all([0, 380, 600].map((delayMs) => run({ delayMs, belt: "waiting" })));
  expect(waiting.map(perMinute)).toEqual(["150.0", "78.9", "61.2"]);
  const { cost } = await run();
  expect(waiting.map((counts) => counts.cost)).toEqual([cost, cost, cost]);
});

test("waiting never makes a sparse line faster than it runs", async () => {
  expect(perMinute(await run({ belt: "waiting", line: lineSchema.parse({ spacingMeters: 2 }) }))).toBe(
    "30.0",
  );
});

test("line B's buffer fills and stops the line when every part passes", async () => {
  const counts = await run({ line: LINES.B, delayMs: 60_000, parts: 5000 });
  expect(counts.lineStops).toBeGreaterThan(0);
  expect(counts.cost).toBe(100 * counts.escapes + 10 * counts.lineStops);
  expect(Math.abs(Number(perMinute(counts)) - 240)).toBeLessThan(1);
});

test("every policy meets the same parts and the same delays", async () => {
  const [one, other] = await Promise.all(
    [teacher, random].map((policy) => run({ policy, delayMs: 370, jitterMs: 50 })),
  );
  expect([other.defective, other.late]).toEqual([one.defective, one.late]);
  expect((await run()).defective).toBe(one.defective);
});

/** A line at 1 m/s whose times are all whole milliseconds. */
const wholeLine = fc.record({
  spacing: fc.integer({ min: 1, max: 40 }),
  distance: fc.integer({ min: 8, max: 80 }),
  tickMs: fc.integer({ min: 1, max: 7 }),
  capacity: fc.integer({ min: 1, max: 6 }),
  packingMs: fc.integer({ min: 1, max: 60 }),
  servers: fc.option(fc.integer({ min: 1, max: 5 }), { nil: undefined }),
});

function lineOf({ spacing, distance, tickMs, capacity, packingMs }) {
  const buffer = { capacity, partsPerMinute: 60_000 / packingMs };
  return lineSchema.parse({ spacingMeters: spacing / 1000, distanceMeters: distance / 1000, tickMs, buffer });
}

/** The same line the slow way: a belt that moves 1 mm each millisecond, and a packer with a timer. */
function stepByStep({ spacing, distance, tickMs, capacity, packingMs, servers }, requests) {
  const freeAt = Array(servers ?? requests.length).fill(0);
  const landsAt: number[] = [];
  let [position, diverted, buffered, packedFor, late, lineStops, stopped] = [0, 0, 0, 0, 0, 0, false];
  for (let now = 0; ; now++) {
    if (buffered > 0 && ++packedFor === packingMs) [buffered, packedFor] = [buffered - 1, 0];
    if (!stopped && position === diverted * spacing + distance) {
      const isLate = landsAt[diverted] >= now;
      late += Number(isLate);
      if (isLate || requests[diverted].passes) {
        stopped = buffered === capacity;
        if (stopped) lineStops++;
        else buffered++;
      }
      diverted++;
    }
    if (stopped && buffered <= capacity / 2) [stopped, buffered] = [false, buffered + 1];
    if (stopped) continue;
    if (diverted === requests.length) return { late, lineStops, durationMs: now };
    if (position === landsAt.length * spacing && landsAt.length < requests.length) {
      freeAt.sort((one, other) => one - other);
      freeAt[0] = Math.max(now, freeAt[0]) + requests[landsAt.length].latencyMs;
      landsAt.push(now + tickMs * Math.max(1, Math.ceil((freeAt[0] - now) / tickMs)));
    }
    position++;
  }
}

test("deadlines, queues and stops agree with a simulation that steps every millisecond", () => {
  const request = fc.record({ latencyMs: fc.nat(100), passes: fc.boolean() });
  const requestList = fc.array(request, { minLength: 1, maxLength: 40, size: "max" });
  fc.assert(
    fc.property(wholeLine, requestList, (settings, requests) => {
      const latencies = requests.map(({ latencyMs }) => latencyMs);
      const operation = {
        line: lineOf(settings),
        belt: "running" as const,
        servers: settings.servers,
        parts: requests.length,
      };
      const belt = new Belt(operation, () => latencies.shift() as number);
      for (const { passes } of requests)
        belt.carry({ family: "cover", defect: null }, passes ? "pass" : "rework");
      const { late, lineStops, durationMs } = belt.counts();
      expect({ late, lineStops, durationMs: Math.round(durationMs) }).toEqual(stepByStep(settings, requests));
    }),
    { numRuns: 1000 },
  );
});

test("every part is disposed of exactly once, under any settings", async () => {
  const timing = fc.record({
    belt: fc.constantFrom("running", "waiting"),
    parts: fc.integer({ min: 1, max: 300 }),
    delayMs: fc.nat(120),
    jitterMs: fc.nat(60),
    seed: fc.nat(),
  });
  await fc.assert(
    fc.asyncProperty(wholeLine, timing, async (settings, rest) => {
      const counts = await run({
        line: lineOf(settings),
        servers: settings.servers,
        policy: random,
        ...rest,
      });
      expect(counts.passes + counts.rejections + counts.reworks + counts.escalations).toBe(rest.parts);
      expect(counts.late).toBeLessThanOrEqual(counts.passes);
    }),
  );
});

test.each([
  [undefined, 0, 0, 380, "deadline"],
  [undefined, 0, 3.7, 376.3, "deadline"],
  [undefined, 50, 3.7, 326.3, "deadline"],
  [undefined, 0, 381, null, "deadline"],
  [1, 0, 3.7, 236.3, "servers"],
  [1, 0, 250, null, "servers"],
  [2, 0, 3.7, 376.3, "deadline"],
])(
  "with %s servers, jitter %d and round trip %d, line A tolerates %s ms",
  (servers, jitterMs, roundTripMs, delayMs, limitedBy) => {
    const operation = { line: LINES.A, belt: "running" as const, servers, parts: 20 };
    expect(findTolerance(operation, jitterMs, roundTripMs, { first: 1, last: 3 })).toEqual({
      delayMs,
      limitedBy,
    });
  },
);

test("where jitter builds queues, no part is late at the tolerated delay and one is just past it", async () => {
  const operation = { line: LINES.A, belt: "running" as const, servers: 1, parts: 500 };
  const delayMs = findTolerance(operation, 50, 3.7, { first: 1, last: 3 }).delayMs as number;
  const lateAt = async (delayMs: number) => {
    const runs = [1, 2, 3].map((seed) => run({ servers: 1, jitterMs: 50, roundTripMs: 3.7, delayMs, seed }));
    return (await Promise.all(runs)).some(({ late }) => late > 0);
  };
  expect([await lateAt(delayMs), await lateAt(delayMs + 0.1)]).toEqual([false, true]);
});
