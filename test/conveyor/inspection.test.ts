import { expect, test } from "vitest";
import { disposalOf } from "../../src/conveyor/disposal.js";
import { LINES } from "../../src/conveyor/line.js";
import { inspectionStream, writeSentence } from "../../src/conveyor/perception.js";
import { Tally } from "../../src/conveyor/tally.js";

const scratch = { kind: "scratch", severity: "minor", size: "small", location: "edge" } as const;
const inspections = Array.from({ length: 200_000 }, inspectionStream(LINES.B, 1));

test.each([
  ["housing", null, "pass"],
  ["housing", {}, "rework"],
  ["gear", {}, "escalate"],
  ["housing", { location: "seal" }, "escalate"],
  ["housing", { severity: "unclear" }, "escalate"],
  ["housing", { severity: "major" }, "reject-surface"],
  ["gear", { kind: "dent", size: "large" }, "reject-shape"],
  ["housing", { kind: "burr", severity: "critical", location: "seal" }, "reject-shape"],
  ["housing", { kind: "crack", severity: "unclear" }, "reject-fracture"],
  ["housing", { kind: "omission" }, "reject-assembly"],
] as const)("a %s with the defect %j gets %s", (family, defect, disposal) => {
  expect(disposalOf({ family, defect: defect && { ...scratch, ...defect } })).toBe(disposal);
});

test.each([
  [null, "pass", 0],
  [null, "reject-shape", 20],
  [null, "escalate", 5],
  [null, "rework", 1],
  ["scratch", "pass", 100],
  ["scratch", "reject-shape", 0],
  ["scratch", "rework", 1],
  ["crack", "rework", 101],
  ["crack", "escalate", 5],
] as const)("the defect %s with %s costs %d", (kind, disposal, cost) => {
  const tally = new Tally();
  tally.record({ family: "cover", defect: kind && { ...scratch, kind } }, disposal);
  expect(tally.counts(LINES.A.costs).cost).toBe(cost);
});

test("defects, blur, misses and false alarms are within four standard errors of their documented rates", () => {
  const expectRate = (among, has, rate: number) => {
    const group = inspections.filter(among);
    const error = Math.abs(group.filter(has).length / group.length - rate);
    expect(error).toBeLessThan(4 * Math.sqrt((rate * (1 - rate)) / group.length));
  };
  const sawDefect = ({ seen }) => seen.defect;
  expectRate(Boolean, ({ truth }) => truth.defect, 0.08);
  expectRate(Boolean, ({ seen }) => seen.image === "blurred", 0.05);
  expectRate(({ truth, seen }) => truth.defect?.size === "small" && seen.image === "clear", sawDefect, 0.9);
  expectRate(({ truth, seen }) => !truth.defect && seen.image === "clear", sawDefect, 0.01);
  expectRate(({ truth, seen }) => !truth.defect && seen.image === "blurred", sawDefect, 0.03);
});

test("the sentence says all that was seen and nothing more, so the sentence teacher has no secret", () => {
  const distinct = (textOf) => new Set(inspections.slice(0, 30_000).map(textOf)).size;
  const pairs = distinct((inspection) => writeSentence(inspection) + JSON.stringify(inspection.seen));
  expect([distinct(writeSentence), distinct(({ seen }) => JSON.stringify(seen))]).toEqual([pairs, pairs]);
  expect(
    writeSentence({
      truth: { family: "gear", defect: null },
      seen: { family: "gear", defect: scratch, image: "clear" },
    }),
  ).toBe("part: family gear | defect scratch | size small | location edge | severity minor | image clear");
});
