// A decider as a safetensors file.

import { z } from "zod";
import { readBytes } from "../io/files.js";
import { codedError, validate } from "../io/input-error.js";
import { parseJson } from "../io/json-lines.js";
import { listOf } from "../io/quantities.js";
import { joinSafetensors, splitSafetensors, tensorShape } from "../io/safetensors.js";
import { formatSeeds, parseSeeds } from "../io/seeds.js";
import { ENCODER } from "./encoder.js";
import { MAX_LAST_DECISIONS } from "./last-decisions.js";
import { PARAMETERS } from "./layout.js";
import { type Model, TENSORS } from "./model.js";

const FORMAT = "tickgap-decider";
/** Version 2 adds `lastDecisions`. A model without any is still written as version 1, which every tickgap can play. */
const VERSIONS = ["1", "2"];
/** Trained weights are near 1. Under this limit no score can overflow. */
const MAX_WEIGHT = 1e6;

const Identity = z.looseObject({
  __metadata__: z.looseObject({ format: z.literal(FORMAT), version: z.string() }),
});
const Metadata = z.object({
  encoder: z.literal(ENCODER),
  scene: z.string(),
  sentenceStyle: z.string(),
  lastDecisions: z.string().transform(Number).pipe(z.int().min(0).max(MAX_LAST_DECISIONS)).optional(),
  seeds: z.string(),
  recipe: z.string(),
  temperature: z.string().transform(Number).pipe(z.number().positive()),
  sentenceHashes: z.base64(),
});
const Recipe = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

/** Rising numbers as their differences, 7 bits to a byte (LEB128), in base64. */
function packHashes(hashes: Uint32Array): string {
  const bytes: number[] = [];
  let previous = 0;
  for (const hash of hashes) {
    let rest = hash - previous;
    for (; rest >= 128; rest >>>= 7) bytes.push((rest & 127) | 128);
    bytes.push(rest);
    previous = hash;
  }
  return Buffer.from(bytes).toString("base64");
}

function unpackHashes(text: string): Uint32Array {
  const bytes = Buffer.from(text, "base64");
  const hashes = new Uint32Array(bytes.length);
  let count = 0;
  let hash = 0;
  let shift = 0;
  for (let index = 0; index < bytes.length; index++) {
    hash = (hash + ((bytes[index] & 127) << shift)) | 0;
    shift = bytes[index] < 128 ? 0 : shift + 7;
    if (shift === 0) hashes[count++] = hash;
  }
  return hashes.slice(0, count);
}

export function serializeModel({ weights, temperature, metadata, sentenceHashes }: Model): Uint8Array {
  const tensors = TENSORS.map(({ name, shape, start, end }) => [
    name,
    { dtype: "F32", shape, data_offsets: [start * 4, end * 4] },
  ]);
  const header = {
    ...Object.fromEntries(tensors),
    __metadata__: {
      format: FORMAT,
      version: metadata.lastDecisions ? "2" : "1",
      encoder: ENCODER,
      scene: metadata.scene,
      sentenceStyle: metadata.sentenceStyle,
      lastDecisions: metadata.lastDecisions ? String(metadata.lastDecisions) : undefined,
      seeds: metadata.seeds.map(formatSeeds).join(","),
      recipe: JSON.stringify(metadata.recipe),
      temperature: String(temperature),
      sentenceHashes: packHashes(sentenceHashes),
    },
  };
  return joinSafetensors(header, new Uint8Array(weights.slice().buffer));
}

function parseWeights(header: Record<string, unknown>, data: Buffer, place: string): Float32Array {
  const weights = new Float32Array(PARAMETERS);
  if (data.length !== weights.byteLength) {
    const cause = data.length < weights.byteLength ? "is cut off" : "is too long";
    throw codedError(
      "invalid-model",
      `${place}: the file ${cause}. It has ${data.length} bytes of weights, but needs ${weights.byteLength}.`,
    );
  }
  for (const { name, shape, start, end } of TENSORS) {
    const tensor = validate(tensorShape, header[name], `${place}: tensor ${name}`);
    const [from, to] = tensor.data_offsets;
    if (String(tensor.shape) !== String(shape)) {
      throw codedError(
        "invalid-model",
        `${place}: tensor ${name} has the shape [${tensor.shape}], but needs [${shape}].`,
      );
    }
    if (to - from !== (end - start) * 4 || to > data.length) {
      throw codedError(
        "invalid-model",
        `${place}: tensor ${name} has offsets that do not fit its shape or the file.`,
      );
    }
    data.copy(new Uint8Array(weights.buffer), start * 4, from, to);
    for (let index = start; index < end; index++) {
      if (Math.abs(weights[index]) <= MAX_WEIGHT) continue;
      throw codedError(
        "invalid-model",
        `${place}: tensor ${name} holds ${weights[index]}, but weights must be finite and within ±${MAX_WEIGHT}.`,
      );
    }
  }
  return weights;
}

/** The model in a file's bytes. `place` names the file in messages. */
export function parseModel(content: Uint8Array, place: string): Model {
  const { header: found, data } = splitSafetensors(content, place);
  const header = Identity.safeParse(found).data;
  if (!header) {
    throw codedError(
      "invalid-model",
      `${place}: a safetensors file, but not a tickgap decider. Give another kind of model as a .py, ` +
        ".js or .ts policy, or a URL. A forecaster follows its policy, as in policy.py,forecast=FILE.",
    );
  }
  const { version } = header.__metadata__;
  if (!VERSIONS.includes(version)) {
    throw codedError(
      "invalid-model",
      `${place}: the model has format version ${version}, but this tickgap reads versions ${listOf(VERSIONS)}. Update tickgap.`,
    );
  }
  const stored = validate(Metadata, header.__metadata__, `${place}: metadata`);
  return {
    weights: parseWeights(header, data, place),
    temperature: stored.temperature,
    metadata: {
      scene: stored.scene,
      sentenceStyle: stored.sentenceStyle,
      ...(stored.lastDecisions && { lastDecisions: stored.lastDecisions }),
      seeds: stored.seeds
        .split(",")
        .filter(Boolean)
        .map((range) => parseSeeds(range, `${place}: seeds`)),
      recipe: validate(Recipe, parseJson(stored.recipe, `${place}: recipe`), `${place}: recipe`),
    },
    sentenceHashes: unpackHashes(stored.sentenceHashes),
  };
}

export function readModel(path: string): Model {
  return parseModel(readBytes(path), path);
}
