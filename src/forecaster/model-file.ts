// A forecaster as a safetensors file.

import { z } from "zod";
import { codedError, validate } from "../io/input-error.js";
import { parseJson } from "../io/json-lines.js";
import { joinSafetensors, splitSafetensors, tensorShape } from "../io/safetensors.js";
import { sum } from "../stats/moments.js";
import { type Forecaster, MAX_FORECAST_TICKS } from "./model.js";
import { sizeOf } from "./parts.js";

const FORMAT = "tickgap-forecaster";
const VERSION = "1";
const VECTORS = ["mean", "scale", "step", "low", "high", "whole"] as const;

const identity = z.looseObject({
  __metadata__: z.looseObject({ format: z.literal(FORMAT), version: z.string(), about: z.string() }),
});
const partsShape = z
  .array(z.object({ path: z.array(z.union([z.string(), z.int()])), shape: z.array(z.int().positive()) }))
  .min(1);
const aboutShape = z.object({
  scene: z.string(),
  tickMs: z.number().positive(),
  delayTicks: z.int().min(1).max(MAX_FORECAST_TICKS),
  observation: partsShape,
  action: partsShape,
  choices: z.array(z.array(z.number()).nullable()),
  seeds: z.string(),
  recipe: z.record(z.string(), z.union([z.string(), z.number()])),
});

export function serializeForecaster(model: Forecaster): Uint8Array {
  let [rows, end] = [model.mean.length + 1, 0];
  const tensors = [
    ...VECTORS.map((name) => ({ name, numbers: model[name], shape: [model[name].length] })),
    ...model.layers.map((numbers, index) => {
      const shape = [rows, numbers.length / rows];
      rows += shape[1];
      return { name: `layer${index}`, numbers, shape };
    }),
  ];
  const entries = tensors.map(({ name, numbers, shape }) => {
    end += numbers.byteLength;
    return [name, { dtype: "F32", shape, data_offsets: [end - numbers.byteLength, end] }];
  });
  return joinSafetensors(
    {
      ...Object.fromEntries(entries),
      __metadata__: { format: FORMAT, version: VERSION, about: JSON.stringify(model.about) },
    },
    Buffer.concat(tensors.map(({ numbers }) => new Uint8Array(numbers.slice().buffer))),
  );
}

export function parseForecaster(content: Uint8Array, place: string): Forecaster {
  const { header: found, data } = splitSafetensors(content, place);
  const header = identity.safeParse(found).data;
  if (!header)
    throw codedError(
      "invalid-model",
      "it is a safetensors file, but no forecaster. tickgap forecast trains one.",
      place,
    );
  const { version, about: text } = header.__metadata__;
  if (version !== VERSION)
    throw codedError(
      "invalid-model",
      `the forecaster has format version ${version}, but this tickgap reads version ${VERSION}. Update tickgap.`,
      place,
    );
  const about = validate(aboutShape, parseJson(text, place), place);
  const read = (name: string, rows: number, columns?: number): Float32Array => {
    const {
      shape,
      data_offsets: [from, to],
    } = validate(tensorShape, header[name], `${place}: tensor ${name}`);
    const size = rows * (columns ?? shape[1]);
    if (shape[0] !== rows || (shape[1] ?? 1) * rows !== size || to - from !== 4 * size || to > data.length)
      throw codedError("invalid-model", `tensor ${name} has the wrong shape, or the file is cut off.`, place);
    const numbers = new Float32Array(new Uint8Array(data.subarray(from, to)).buffer);
    if (!numbers.every(Number.isFinite))
      throw codedError("invalid-model", `tensor ${name} holds a number that is not finite.`, place);
    return numbers;
  };
  const size = sizeOf(about.observation);
  const inputs = size + sum(about.choices.map((values) => values?.length ?? 1));
  const [mean, scale, step, low, high, whole] = VECTORS.map((name, at) =>
    read(name, at < 2 ? inputs : size, 1),
  );
  const layers: Float32Array[] = [];
  for (let [rows, isLast] = [inputs + 1, false]; !isLast; ) {
    isLast = !(`layer${layers.length + 1}` in header);
    layers.push(read(`layer${layers.length}`, rows, isLast ? size : undefined));
    rows += layers[layers.length - 1].length / rows;
  }
  return { about, mean, scale, step, low, high, whole, layers };
}
