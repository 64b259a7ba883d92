// A safetensors file: the header's length in 8 bytes, a JSON header, then little-endian tensors.

import { z } from "zod";
import { codedError } from "./input-error.js";
import { parseJson } from "./json-lines.js";

export const tensorShape = z.object({
  dtype: z.literal("F32"),
  shape: z.array(z.number()),
  data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
});

export function joinSafetensors(header: object, data: Uint8Array): Uint8Array {
  const text = Buffer.from(JSON.stringify(header));
  // Spaces align the tensors, as the format advises.
  const padding = Buffer.alloc(-text.length & 7, " ");
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(text.length + padding.length));
  return Buffer.concat([length, text, padding, data]);
}

/** `place` names the file in messages. */
export function splitSafetensors(content: Uint8Array, place: string): { header: unknown; data: Buffer } {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  if (bytes.length < 9 || bytes.readUInt32LE(4) !== 0 || bytes.toString("latin1", 8, 9) !== "{") {
    throw codedError("invalid-model", `${place}: not a model. It is not a safetensors file, or is cut off.`);
  }
  const dataStart = 8 + bytes.readUInt32LE(0);
  if (dataStart > bytes.length)
    throw codedError("invalid-model", `${place}: the file is cut off within its header.`);
  return { header: parseJson(bytes.toString("utf8", 8, dataStart), place), data: bytes.subarray(dataStart) };
}
