import { expect, it } from "vitest";
import { createWaiting, readWaitingRule } from "../../src/emulator/waiting.js";

it.each([
  ["keep:1", [0, 0, 0], [4, 5, 6], [0, 5, 0]],
  ["keep:-1|0", [0, 0, 0], [4, 5, 6], [4, 0, 6]],
  ["keep:-1", [[0, 0, 0]], [[4, 5, 6]], [[0, 0, 6]]],
  ["keep:2", [[0, 0], [0]], [[4, 5], [6]], [[0, 0], [6]]],
  ["keep:1", Float32Array.of(0, 0), [4, 5], Float32Array.of(0, 5)],
  ["keep:Grip", { arm: [0], Grip: 0 }, { arm: [4], Grip: 1 }, { arm: [0], Grip: 1 }],
])("%s with the idle action %j", (rule, idle, last, played) => {
  expect(createWaiting(rule, idle)(last)).toEqual(played);
});

it.each([
  ["keep:3", [0, 0, 0], /component 3, but an action has 3/],
  ["keep:-4", [0, 0, 0], /component -4/],
  ["keep:grip", [0, 0], /component grip/],
  ["keep:0", { arm: [0], grip: 0 }, /key 0, but an action has arm and grip/],
  ["keep:0", 0, /single value/],
])("refuses %s with the idle action %j", (rule, idle, message) => {
  expect(() => createWaiting(rule, idle)).toThrow(message);
});

it("reads a rule as people type it", () => {
  expect(
    ["Idle ", "KEEP: 6, 13", "keep:Grip", "keep", "keep:", "keep:1|", "hold"].map(readWaitingRule),
  ).toEqual(["idle", "keep:6|13", "keep:Grip", ...Array(4).fill(undefined)]);
});
