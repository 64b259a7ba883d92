import fc from "fast-check";
import { expect, test } from "vitest";
import { parseModel, readModel, serializeModel } from "../../src/decider/model-file.js";
import { InputError } from "../../src/io/input-error.js";
import { scratchFile } from "../support/cli.js";
import { livelyModel } from "./support.js";

const model = {
  ...livelyModel(),
  temperature: 1 / 3,
  sentenceHashes: Uint32Array.of(0, 127, 255, 0xffff_ffff),
};
const bytes = Buffer.from(serializeModel(model));
const dataStart = 8 + bytes.readUInt32LE(0);
const edited = (from, to) => Buffer.from(bytes.toString("latin1").replace(from, to), "latin1");
const withWeight = (value) => serializeModel({ ...model, weights: model.weights.with(265_600, value) });

test("a model survives its file bit for bit", () => {
  const { weights, ...rest } = readModel(scratchFile("model.safetensors", bytes));
  expect({ ...rest, weights: null }).toEqual({ ...model, weights: null });
  expect(Buffer.from(weights.buffer).equals(Buffer.from(model.weights.buffer))).toBe(true);
});

test("the file is safetensors: string metadata, and aligned tensors that cover the data with 265,665 numbers", () => {
  const { __metadata__, ...tensors } = JSON.parse(bytes.toString("utf8", 8, dataStart));
  expect(Object.values(__metadata__).every((value) => typeof value === "string")).toBe(true);
  let end = 0;
  for (const { shape, data_offsets } of Object.values(tensors)) {
    expect(data_offsets).toEqual([end, end + shape.reduce((size, side) => size * side, 4)]);
    end = data_offsets[1];
  }
  expect([dataStart % 8, end, bytes.length - dataStart]).toEqual([0, 265_665 * 4, 265_665 * 4]);
});

test("a file cut off anywhere says so", () => {
  fc.assert(
    fc.property(fc.oneof(fc.nat(dataStart), fc.nat(bytes.length - 1)), (length) => {
      expect(() => parseModel(bytes.subarray(0, length), "m")).toThrow(/^m: .*cut off/);
    }),
  );
});

test.each([
  ["text", Buffer.from("version https://git-lfs.github.com/spec/v1\n"), /not a safetensors file/],
  ["another program's tensors", edited("tickgap-decider", "another-network"), /not a tickgap decider/],
  ["a newer version", edited('"version":"1"', '"version":"3"'), /version 3.*Update tickgap/],
  ["another encoder", edited("ngrams-1", "ngrams-7"), /encoder/],
  ["a transposed tensor", edited("[384,96]", "[96,384]"), /context.weight has the shape \[96,384\]/],
  ["half precision", edited("F32", "F16"), /embed.weight: dtype/],
  ["a negative temperature", edited('"temperature":"0', '"temperature":"-'), /temperature/],
  ["NaN", withWeight(Number.NaN), /score.weight holds NaN/],
  ["infinity", withWeight(-Infinity), /score.weight holds -Infinity/],
])("a file with %s is refused", (_, content, message) => {
  expect(() => parseModel(content, "m")).toThrow(InputError);
  expect(() => parseModel(content, "m")).toThrow(message);
});
