// A message is a line of JSON, and then the bytes of its arrays. python/tickgap/channel.py is the other end.
import { NdArray } from "../../io/nd-array.js";

const NOT_FINITE = "$number";
const ARRAY = "$array";
const NEWLINE = 0x0a;

export function encodeMessage(message: unknown): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  // Keeps what JSON alone would garble without a word.
  const line = JSON.stringify(message, (_key, value: unknown) => {
    if (typeof value === "number") return Number.isFinite(value) ? value : { [NOT_FINITE]: String(value) };
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    if (value instanceof NdArray) {
      arrays.push(value.bytes);
      return { [ARRAY]: [value.dtype, value.shape, value.bytes.length] };
    }
    if (value instanceof Map) return Object.fromEntries(value);
    return Symbol.iterator in value ? [...(value as Iterable<unknown>)] : value;
  });
  return [Buffer.from(`${line}\n`), ...arrays];
}

/** Gives the listener for a stream's data. An empty line is a message of `undefined`. */
export function messageReader(onMessage: (message: unknown) => void): (piece: Buffer) => void {
  let line: Buffer[] = [];
  let message: unknown;
  /** What is still to come of the message's arrays. */
  const unfilled: Uint8Array[] = [];
  const revive = (_key: string, value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (NOT_FINITE in value) return Number(value[NOT_FINITE]);
    if (!(ARRAY in value)) return value;
    const [dtype, shape, length] = value[ARRAY] as [string, number[], number];
    const bytes = Buffer.allocUnsafe(length);
    // They are numbered, since JavaScript visits keys that are numbers before the others.
    unfilled[(value as unknown as { at: number }).at] = bytes;
    return new NdArray(dtype, shape, bytes);
  };
  return (piece) => {
    for (let at = 0; at < piece.length; ) {
      if (unfilled.length > 0) {
        const copied = piece.copy(unfilled[0], 0, at);
        at += copied;
        unfilled[0] = unfilled[0].subarray(copied);
      } else {
        const end = piece.indexOf(NEWLINE, at);
        line.push(piece.subarray(at, end < 0 ? undefined : end));
        if (end < 0) return;
        const text = Buffer.concat(line).toString();
        [line, at] = [[], end + 1];
        message = text === "" ? undefined : JSON.parse(text, text.includes('"$') ? revive : undefined);
      }
      while (unfilled[0]?.length === 0) unfilled.shift();
      if (unfilled.length === 0) onMessage(message);
    }
  };
}
