import { NdArray } from "./nd-array.js";

const MAX_SHOWN_BYTES = 4096;

/** An observation for a reader: numbers to four digits, and a large array by its shape alone. */
export function readableJson(observation: unknown): string {
  const readable = (_: string, value: unknown): unknown => {
    if (value instanceof NdArray)
      return value.bytes.length > MAX_SHOWN_BYTES
        ? `array ${value.shape.join("×")}`
        : readable(_, value.toList());
    if (typeof value === "bigint") return String(value);
    if (typeof value === "number") return Number.isInteger(value) ? value : Number(value.toPrecision(4));
    return typeof value === "object" && value && Symbol.iterator in value
      ? [...(value as Iterable<unknown>)]
      : value;
  };
  return String(JSON.stringify(observation, readable));
}
