import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bundledTracePaths, verifyTraceFile } from "../../src/doom/verify.js";
import { readText } from "../../src/io/files.js";
import { InputError } from "../../src/io/input-error.js";

const folder = mkdtempSync(join(tmpdir(), "tickgap-verify-"));
const path = join(folder, "traces.jsonl");
afterAll(() => rmSync(folder, { recursive: true }));

// This episode has a state for every tic from 10 on.
const [firstLine] = readText(bundledTracePaths()[0]).split("\n");
const original = JSON.parse(firstLine);

function verifyText(text) {
  writeFileSync(path, text);
  return verifyTraceFile(path);
}

/** Verifies the episode as it is on line 1, and changed on line 3. */
function verifyChanged(change) {
  const trace = JSON.parse(firstLine);
  change(trace);
  return verifyText(`${firstLine}\r\n\r\n${JSON.stringify(trace)}\r\n`);
}

test("every bundled recording of ViZDoom replays exactly", () => {
  expect(bundledTracePaths().map(verifyTraceFile)).toEqual([
    { episodes: 23, exact: 23, mismatches: [] },
    { episodes: 28, exact: 28, mismatches: [] },
  ]);
});

test("the first field that differs is named, with its line, seed and tic", () => {
  const { scene, seed, states } = original;
  const result = verifyChanged(({ states }) => {
    states[30].y++;
    states[30].health++;
    states[31].x++;
  });
  const mismatch = {
    line: 3,
    scene,
    seed,
    tic: 40,
    field: "y",
    recorded: states[30].y + 1,
    replayed: states[30].y,
  };
  expect(result).toEqual({ episodes: 2, exact: 1, mismatches: [mismatch] });
});

test.each([
  ...["x", "angle", "ammo", "hits", "kills", "hitsTaken", "damageTaken", "totalReward"].map((field) => [
    field,
    ({ states }) => states[0][field]++,
  ]),
  ["ready", ({ states }) => Object.assign(states[0], { ready: 1 })],
  ["monsters[2].y", ({ states }) => states[5].monsters[2][2]++],
  ["monsters[0].name", ({ states }) => states[5].monsters[0].splice(0, 1, "Imp")],
  ["monsters.length", ({ states }) => states[5].monsters.pop()],
  ["end.dead", ({ end }) => Object.assign(end, { dead: !end.dead })],
  ["end.totalReward", ({ end }) => end.totalReward++],
  ["end.tic", ({ end }) => end.tic++],
])("a change to %s is found", (field, change) => {
  expect(verifyChanged(change).mismatches).toMatchObject([{ field }]);
});

test("a trace that goes on after the replay has ended is a mismatch", () => {
  const { mismatches } = verifyChanged(({ buttons }) => buttons.push(0));
  expect(mismatches).toMatchObject([
    { tic: original.end.tic, field: "done", recorded: false, replayed: true },
  ]);
});

test("a trace that stops before the replay has ended is a mismatch", () => {
  const { mismatches } = verifyChanged((trace) => {
    trace.buttons.length = 20;
    trace.states.length = 21;
    trace.end = { ...trace.states[20], dead: false };
  });
  expect(mismatches).toMatchObject([{ tic: 30, field: "done", recorded: true, replayed: false }]);
});

test("a state that the buttons never reach is a mismatch", () => {
  expect(verifyChanged(({ buttons }) => buttons.splice(20)).mismatches).toMatchObject([
    { field: "tic", recorded: 31, replayed: 30 },
  ]);
});

test.each([
  [{ scene: "my-way-home" }, 'scene: expected defend-the-center or deadly-corridor, but found "my-way-home"'],
  [{ version: 2 }, "version: this program reads traces of version 1 only"],
  [{ seed: -1 }, "seed: "],
  [{ buttons: [0, 128] }, "buttons.1: "],
  [{ states: [original.states[1], original.states[0]] }, "states: the tics must rise"],
  [{ end: undefined }, "end: "],
])("bad input is refused with its file, line and place (%#)", (fields, message) => {
  const verify = () => verifyChanged((trace) => Object.assign(trace, fields));
  expect(verify).toThrow(InputError);
  expect(verify).toThrow(`${path}, line 3: ${message}`);
});

test("an empty file and a cut-off one are refused", () => {
  expect(() => verifyText("\n")).toThrow(`${path}: it holds no episodes.`);
  expect(() => verifyText(firstLine.slice(0, 100))).toThrow(`${path}, line 1: not valid JSON`);
});
