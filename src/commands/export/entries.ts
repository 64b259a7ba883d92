// Observations and decisions as rows of arrays.

import { arrayOfNumbers, NdArray, withLists } from "../../io/nd-array.js";
import type { Entry } from "./columns.js";

function isRecord(value: unknown): value is object {
  return (
    typeof value === "object" && value !== null && !(value instanceof NdArray) && !(Symbol.iterator in value)
  );
}

export function wholeEntry(value: unknown): NdArray {
  const { shape } = arrayOfNumbers(value) as NdArray;
  return new NdArray(
    "<i8",
    shape,
    new Uint8Array(BigInt64Array.from([value].flat(shape.length + 1) as number[], BigInt).buffer),
  );
}

/** Each is a copy, since a scene may refill its observation. What is no array of numbers is kept as JSON. */
function entryOf(value: unknown, areWhole: boolean): Entry {
  if (typeof value === "string" || value instanceof NdArray) return value;
  if (typeof value === "boolean") return new NdArray("|b1", [], Uint8Array.of(Number(value)));
  const array = arrayOfNumbers(value);
  if (!array) return JSON.stringify(withLists(value) ?? null);
  return areWhole && !ArrayBuffer.isView(value)
    ? wholeEntry(value)
    : new NdArray(array.dtype, array.shape, array.bytes.slice());
}

/** A record gives an array for each key, as `name/key`, and so does a list of arrays for each place. */
export function addEntries(row: Map<string, Entry>, name: string, value: unknown, areWhole = false): void {
  const isTuple = Array.isArray(value) && value.some((part) => part instanceof NdArray);
  if (!isTuple && !isRecord(value)) return void row.set(name, entryOf(value, areWhole));
  for (const [key, part] of Object.entries(value)) addEntries(row, `${name}/${key}`, part, areWhole);
}

/** A list of actions as one value. Lists of records become a record of lists. */
export function stacked(actions: readonly unknown[]): unknown {
  const [first] = actions;
  if (!isRecord(first))
    return actions.map((action) => (ArrayBuffer.isView(action) ? [...(action as Uint8Array)] : action));
  return Object.fromEntries(
    Object.keys(first).map((key) => [key, stacked(actions.map((action) => Object(action)[key]))]),
  );
}
