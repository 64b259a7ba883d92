import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Request, randomGate, type Trigger, TriggerGate } from "../../src/switch/gate.js";
import { scaleWindows } from "../../src/switch/windows.js";
import { request, windows } from "./support.js";

function fires(trigger: Trigger, history: Request[], now: Request) {
  const gate = new TriggerGate({ triggers: [trigger], unsureBelow: 0.6, windows });
  for (const earlier of history) gate.record(earlier);
  return gate.reasons(now, false).length > 0;
}

describe("unsure", () => {
  const after = (...confidences: (number | null)[]) =>
    fires(
      "unsure",
      confidences.map((confidence, tick) => request(tick, { confidence })),
      request(9, { confidence: 0 }),
    );

  test("needs the last three decisions under the threshold, and not the present one", () => {
    expect(after(0.9, 0.59, 0.59, 0.59)).toBe(true);
    expect(after(0.59, 0.59)).toBe(false);
    expect(after(0.6, 0.59, 0.59)).toBe(false);
  });

  test("never fires for an actor without probabilities", () => expect(after(null, null, null)).toBe(false));
});

test("blocked needs three of the last six requests blocked or unavailable", () => {
  const statuses = { b: "blocked", u: "unavailable", a: "arrived", r: "running" } as const;
  const after = (letters: string) =>
    fires(
      "blocked",
      [...letters].map((letter, tick) => request(tick, { status: statuses[letter as "b"] })),
      request(9, { status: "blocked" }),
    );
  expect(after("brurrb")).toBe(true);
  expect(after("brurrrb")).toBe(false);
  expect(after("aaaabu")).toBe(false);
});

describe("stuck", () => {
  const still = (...ticks: number[]) => ticks.map((tick) => request(tick));

  test("needs 4 s of history, three positions and no enemy in sight", () => {
    expect(fires("stuck", still(0, 20), request(40))).toBe(true);
    expect(fires("stuck", still(0, 20), request(39))).toBe(false);
    expect(fires("stuck", still(0), request(40))).toBe(false);
    expect(fires("stuck", still(0, 20), request(40, { enemyInSight: true }))).toBe(false);
  });

  test("needs every position of the last 5 s under 48 units away", () => {
    const from = (y: number) => [request(0, { y }), ...still(20, 30)];
    expect(fires("stuck", from(47.9), request(50))).toBe(true);
    expect(fires("stuck", from(48), request(50))).toBe(false);
    expect(fires("stuck", from(48), request(51))).toBe(true);
  });
});

describe("loop", () => {
  const chose = (letters: string) =>
    [...letters].map((letter, index) => request(10 * index, { choice: `shoot_${letter}` }));

  test("needs one key, target included, in 80% of decisions", () => {
    expect(fires("loop", chose("1111111122"), request(120))).toBe(true);
    expect(fires("loop", chose("1111111222"), request(120))).toBe(false);
  });

  test("needs eight decisions within 15 s, the oldest 12 s old", () => {
    expect(fires("loop", chose("1111111"), request(120))).toBe(false);
    expect([119, 120, 150, 151].map((tick) => fires("loop", chose("11111111"), request(tick)))).toEqual([
      false,
      true,
      true,
      false,
    ]);
  });

  test("agrees with a count over the whole history, at any rate of requests", () => {
    const steps = fc.array(fc.tuple(fc.integer({ min: 1, max: 4 }), fc.nat(9)), {
      minLength: 600,
      maxLength: 700,
    });
    const outcomes = new Set<boolean>();
    fc.assert(
      fc.property(steps, (drawn) => {
        const gate = new TriggerGate({ triggers: ["loop"], unsureBelow: 0.6, windows });
        const all: Request[] = [];
        for (const [gap, pick] of drawn) {
          const now = request((all.at(-1)?.tick ?? 0) + gap, { choice: pick < 8 ? "a" : "b" });
          const recent = all.filter(({ tick }) => now.tick - tick <= 150);
          const most = Math.max(
            ...["a", "b"].map((key) => recent.filter(({ choice }) => choice === key).length),
          );
          const expected =
            recent.length >= 8 && now.tick - recent[0].tick >= 120 && 5 * most >= 4 * recent.length;
          if (gate.reasons(now, false).length > 0 !== expected) return false;
          if (now.tick > 1000) outcomes.add(expected);
          gate.record(now);
          all.push(now);
        }
        return true;
      }),
      { numRuns: 10 },
    );
    expect(outcomes.size).toBe(2);
  });
});

test("novelty needs 15 s since a cell was first entered, the present one included", () => {
  const history = [request(0), request(10, { x: 128 }), request(100, { x: 127 })];
  expect(fires("novelty", history, request(160))).toBe(true);
  expect(fires("novelty", history, request(159))).toBe(false);
  expect(fires("novelty", history, request(160, { y: -1 }))).toBe(false);
});

test("the random gate opens at its chance", () => {
  const gate = randomGate(0.25, 1);
  const opened = Array.from({ length: 4000 }, (_, tick) => gate.reasons(request(tick), false)).flat();
  expect(opened.length / 4000).toBeCloseTo(0.25, 1.4);
});

test("windows scale, and round up to whole ticks", () => {
  expect(scaleWindows(1 / 3, 1000 / 35)).toMatchObject({
    coolDown: 70,
    stuck: 59,
    loop: 175,
    commitment: 525,
  });
});
