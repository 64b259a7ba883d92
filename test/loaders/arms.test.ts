import { expect, it } from "vitest";
import { parseArms } from "../../src/loaders/arms.js";
import { scratchFile } from "../support/cli.js";

const labelsOf = (...texts) => parseArms(texts).map(({ label }) => label);

it("reads a label, wrappers and a schedule of the policy's own", () => {
  expect(parseArms(["big=models/big.py,hold=2,stale=8@bursty:10%,run=4"])).toMatchObject([
    {
      label: "big",
      policies: [{ source: "models/big.py", hold: 2, stale: 8 }],
      schedule: { text: "bursty:10%,run=4", values: { share: 0.1, runTicks: 4 } },
    },
  ]);
});

it("labels a policy by its short name", () => {
  expect(labelsOf("original", "original,hold=2", "runs/a.safetensors", "http://127.0.0.1:80/v1")).toEqual([
    "original",
    "original,hold=2",
    "a",
    "127.0.0.1:80",
  ]);
});

it("pools models only under a label that the user wrote", () => {
  expect(parseArms(["O=a/m.safetensors", "O=b/m.safetensors"])).toMatchObject([
    { label: "O", policies: { length: 2 } },
  ]);
  expect(labelsOf("a/m.safetensors", "b/m.safetensors")).toEqual(["a/m.safetensors", "b/m.safetensors"]);
  expect(labelsOf("teacher.py")).toEqual(["teacher.py"]);
});

it("tells an equals sign in a path from the one after a label", () => {
  const path = scratchFile("lr=0.1.py", "");
  expect(parseArms([path])[0].policies).toEqual([{ loader: "python", source: path }]);
  expect(parseArms([`a=b=${path}`])).toEqual([
    { label: "a=b", policies: [{ loader: "python", source: path }] },
  ]);
});

it.each([
  [["teacher=original"], /is the teacher's/],
  [["original", "original"], /twice/],
  [["a=original@none", "a=ranked@iid:1%"], /different schedules/],
  [["original,hold=-1"], /whole number/],
  [["original,hols=2"], /"hols" is no setting/],
])("refuses %j", (texts, message) => expect(() => parseArms(texts)).toThrow(message));

it("refuses a secret in a URL without repeating it", () => {
  for (const url of ["http://me:hunter2@127.0.0.1", "x=http://127.0.0.1/v1?key=hunter2"]) {
    expect(() => parseArms([url])).toThrow(/^(?!.*hunter2).*no user name/);
  }
});

it("takes a bare path after @ for a log, unless it is part of the policy's own path", () => {
  const [log, file] = [scratchFile("waits.csv", "ms\n5"), scratchFile("p@waits.py", "")];
  expect(parseArms([`p.py,hold=2@${log},scale=2`])).toEqual(
    parseArms([`p.py,hold=2@latency:${log},scale=2`]),
  );
  expect(parseArms([file])).toEqual([{ label: "p@waits", policies: [{ loader: "python", source: file }] }]);
});

it.each([
  "mine.py,on-skip=idle",
  "mine.py,lag=1,hold=2",
  "a=ws://127.0.0.1:1,exectue=8",
  "http://127.0.0.1:1,seed=x",
])("refuses the unknown setting in %s", (text) => {
  expect(() => parseArms([text])).toThrow(/is no setting of a policy/);
});

it("reads a setting in any letter case, and a path that only looks like one", () => {
  const path = scratchFile("lr=3,seed=1.py", "");
  expect(parseArms([`${path},Execute=8`, `mine=${path}`]).map(({ policies }) => policies)).toMatchObject([
    [{ source: path, execute: 8 }],
    [{ source: path }],
  ]);
});
