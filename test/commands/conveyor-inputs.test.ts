import { expect, test } from "vitest";
import { parseConveyorArms, parseDelays, resolveLine } from "../../src/commands/conveyor/inputs.js";
import { LINES } from "../../src/conveyor/line.js";
import { scratchFile } from "../support/cli.js";

const delaysIn = (texts) =>
  parseDelays(texts).map(([{ delay, delayMs }]) => ({ delay: delay.text, delayMs }));
const read = (text: string) => resolveLine(scratchFile("line.yaml", text));

test("a line file takes what it leaves out from line A", () => {
  expect(read("defectRate: 15 %\ncosts:\n  escape: 7")).toEqual({
    ...LINES.A,
    defectRate: 0.15,
    costs: { ...LINES.A.costs, escape: 7 },
  });
  expect(resolveLine("b")).toBe(LINES.B);
});

test.each([
  ["tickMs: 5\nsped: 2", /line 2: sped: unknown key\. The keys here are .*speedMetersPerSecond/],
  ["costs:\n  escpe: 2", /line 2: costs\.escpe: unknown key\. The keys here are escape/],
  [
    "speedMetersPerSecond: -1",
    /line 1: speedMetersPerSecond: expected a number from 0\.001 to 100, but found -1/,
  ],
  ["defectRate: 8", /defectRate: expected a share/],
  ["defectRate: 1.2.3%", /defectRate: expected a share/],
  ["distanceMeters: -0.4", /distanceMeters: expected the diverter to lie after the camera/],
  ["distanceMeters: 0.02", /distanceMeters: a part reaches the diverter within one tick/],
  ["spacingMeters: 0,24", /spacingMeters: .* but found "0,24"/],
  ["buffer:\n  capacity: 5", /buffer\.partsPerMinute: this key is missing/],
  ["version: 2", /version: expected 1/],
])("the line file %j is refused by its key", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("delays come singly or in lists, in any unit, and a log's commas are its own", () => {
  expect(delaysIn(["0, 1.001s", "1001ms", "latency:a.csv,scale=2"])).toEqual([
    { delay: "0ms", delayMs: 0 },
    { delay: "1001ms", delayMs: 1001 },
    { delay: "latency:a.csv,scale=2", delayMs: null },
  ]);
});

test("a log's path is a delay, as it is a schedule", () => {
  const delays = delaysIn(["0.5s", "1.csv,unit=ms"]).map(({ delay }) => delay);
  expect(delays).toEqual(["500ms", "latency:1.csv,unit=ms"]);
  expect(() => parseDelays(["0.5"])).toThrow("expected a time with its unit");
});

test("a delay without a unit, and a policy with a held action, are refused", () => {
  expect(() => parseDelays(["200,380ms"])).toThrow(/--delay: expected a time with its unit.*"200"/);
  for (const policy of ["original,hold=2", "original,stale=2", "original@fixed:60ms"]) {
    expect(() => parseConveyorArms([policy])).toThrow("do not apply");
  }
});
