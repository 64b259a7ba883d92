import { expect, test } from "vitest";
import { z } from "zod";
import { InputError } from "../../src/io/input-error.js";
import { parseYaml, readYaml } from "../../src/io/yaml.js";
import { scratchFile } from "../support/cli.js";

const costs = z.strictObject({ escape: z.number().min(0), rework: z.number().default(1) });
const schema = z.strictObject({ name: z.string(), costs: costs.optional(), arms: z.array(costs).optional() });
const parse = (text: string) => parseYaml(text, schema, "a.yaml");

test.each(["\n", "\r\n", "\r"])("a file with a byte order mark and %j reads as a clean one", (end) => {
  const lines = ["\ufeff# a title", "---", "name: a", "", "costs:", "  escape: 5 # high", ""];
  expect(readYaml(scratchFile("a.yaml", lines.join(end)), schema)).toEqual({
    name: "a",
    costs: { escape: 5, rework: 1 },
  });
});

test("aliases and merge keys are unfolded", () => {
  expect(parse("name: a\ncosts: &c { escape: 5 }\narms:\n  - *c\n  - { <<: *c, rework: 2 }").arms).toEqual([
    { escape: 5, rework: 1 },
    { escape: 5, rework: 2 },
  ]);
});

const nine = (name: string) => `[${Array(9).fill(name).join(",")}]`;

test.each([
  [
    "name: a\ncosts:\n  escpe: 5",
    "a.yaml, line 3: costs.escpe: unknown key. The keys here are escape, rework.",
  ],
  ["name: a\ncosts:\n  escape: -5", "a.yaml, line 3: costs.escape: expected number to be >=0, but found -5."],
  ["name: a\narms:\n- escape: 1\n- escape: 1,5", 'line 4: arms.1.escape: expected number, but found "1,5".'],
  ["name: a\ncosts:\n  rework: 5", "a.yaml, line 2: costs.escape: this key is missing."],
  ["name:", "a.yaml, line 1: name: expected string, but found nothing."],
  ["name: a\n\nname: b", "a.yaml, line 3: name: this key is given twice."],
  ["name: a\ncosts:\n\tescape: 5", "a.yaml, line 3: not valid YAML (Tabs"],
  ["name: a\n---\nname: b", "a.yaml, line 2: not valid YAML (a second document"],
  ["name: !secret a", "a.yaml, line 1: not valid YAML (Unresolved tag"],
  ["name: *nowhere", "a.yaml: not valid YAML (Unresolved alias"],
  ["- a", "a.yaml: expected object, but found a list."],
  ["# nothing", "a.yaml: the file is empty."],
  [`a: &a ${nine("x")}\nb: &b ${nine("*a")}\nc: &c ${nine("*b")}\nd: ${nine("*c")}`, "Excessive alias"],
  ["[".repeat(20_000), "not valid YAML"],
  [`name: ${"a".repeat(200_000)}`, "at most 200000 characters"],
])("fault %# is refused with its place and cause", (text, message) => {
  expect(() => parse(text)).toThrow(InputError);
  expect(() => parse(text)).toThrow(message);
});
