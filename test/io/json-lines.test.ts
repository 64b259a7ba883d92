import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { readText } from "../../src/io/files.js";
import { parseJsonLines } from "../../src/io/json-lines.js";
import { scratchFile } from "../support/cli.js";

it("reads gzipped lines with a byte order mark, blank rows and Python's NaN", () => {
  const path = scratchFile("a.gz", gzipSync('\uFEFF{"a": NaN, "b": "NaN"}\r\n\r\n[-Infinity]\r\n'));
  expect([...parseJsonLines(readText(path), path)]).toEqual([
    { line: 1, value: { a: null, b: "NaN" } },
    { line: 3, value: [null] },
  ]);
});

it("reports a last line that is cut off, and refuses any other broken line", () => {
  const warnings = [];
  const read = (text) => [...parseJsonLines(text, "a.jsonl", (warning) => warnings.push(warning))];
  expect(read('{"a": 1}\n{"a"')).toHaveLength(1);
  expect(warnings).toEqual([expect.stringMatching(/line 2: the last line is cut off/)]);
  expect(() => read('{"a"\n{"a": 1}')).toThrow(/a.jsonl, line 1: not valid JSON/);
});

it("names a file that cannot be read, and why", () => {
  expect(() => readText("no/such/file")).toThrow("Cannot read no/such/file: no such file or directory.");
  expect(() => readText(scratchFile("cut.gz", gzipSync("abc").subarray(0, 12)))).toThrow(
    /cut.gz: unexpected end/,
  );
});

it("keeps a line that ends in a comma, and takes no whole line for one that is cut off", () => {
  const read = (text) => [...parseJsonLines(text, "a.jsonl", () => {})].map(({ value }) => value);
  expect(read('{"a": 1},\n{"a": 2},\n')).toEqual([{ a: 1 }, { a: 2 }]);
  expect(() => read('{"a": 1}\n{"a": 2,}')).toThrow(/line 2: not valid JSON/);
  for (const half of ['{"a": {"b": 1},', '{"a": "}', '{"a": "}",']) expect(read(`{}\n${half}`)).toEqual([{}]);
});

it("reads a string of many megabytes beside a NaN", () => {
  const [{ value }] = parseJsonLines(`["${"a".repeat(20_000_000)}", NaN]`, "a.json");
  expect([value[0].length, value[1]]).toEqual([20_000_000, null]);
});
