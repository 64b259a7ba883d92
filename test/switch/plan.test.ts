import { describe, expect, test } from "vitest";
import type { Request } from "../../src/switch/gate.js";
import { ThinkerPlan } from "../../src/switch/plan.js";
import { request, windows } from "./support.js";

/** What a plan to explore, made at tick 100 with a hold of 30, says to the last of these requests. */
function ending(requests: Request[], { commit = false, minHoldTicks = 0, isOffered = true } = {}) {
  const plan = new ThinkerPlan("explore", 30, request(100), { commit, minHoldTicks, windows });
  return requests.map((each) => plan.check(each, isOffered)).at(-1);
}

describe("without commitment a plan ends", () => {
  test("when the longer of its hold and the minimum has passed", () => {
    expect([129, 130].map((tick) => ending([request(tick)]))).toEqual([undefined, "held"]);
    expect([139, 140].map((tick) => ending([request(tick)], { minHoldTicks: 40 }))).toEqual([
      undefined,
      "held",
    ]);
  });

  test("when health fell since the previous request", () => {
    expect(ending([request(101, { health: 99 })])).toBe("hurt");
    expect(ending([request(101, { health: 110 }), request(102, { health: 109 })])).toBe("hurt");
    expect(ending([request(101), request(102)])).toBeUndefined();
  });

  test("by the hold first, then the offer, then health, and never by status", () => {
    expect(ending([request(130, { health: 1 })], { isOffered: false })).toBe("held");
    expect(ending([request(129, { health: 1 })], { isOffered: false })).toBe("not-offered");
    expect(ending([request(129, { command: "explore", status: "blocked" })])).toBeUndefined();
  });
});

describe("with commitment a plan ends", () => {
  const commit = true;

  test("when it is more than 45 s old, or first when its option is gone", () => {
    expect([550, 551].map((tick) => ending([request(tick)], { commit }))).toEqual([undefined, "too-old"]);
    expect(ending([request(551)], { commit, isOffered: false })).toBe("not-offered");
  });

  test.each(["arrived", "blocked", "unavailable"] as const)(
    "when its own command is %s, after the minimum hold",
    (status) => {
      const at = (tick: number, command: string) =>
        ending([request(tick, { command, status })], { commit, minHoldTicks: 10 });
      expect([at(109, "explore"), at(110, "explore"), at(110, "advance")]).toEqual([
        undefined,
        status,
        undefined,
      ]);
    },
  );

  test("when health is 20 below its peak of the last 2 s of the plan", () => {
    const after = (tick: number, health: number) =>
      ending([request(101), request(110, { health: 90 }), request(tick, { health })], { commit });
    expect([after(121, 80), after(121, 81), after(122, 80)]).toEqual(["hurt", undefined, undefined]);
    expect(ending([request(101, { health: 50 })], { commit })).toBeUndefined();
  });
});
