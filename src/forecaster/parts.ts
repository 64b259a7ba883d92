// The numeric parts of an observation or an action, as one list of numbers. python/tickgap/numeric_parts.py has the same.

import { InputError } from "../io/input-error.js";
import { listOf } from "../io/quantities.js";
import { sum } from "../stats/moments.js";
/** A number, or a list of numbers, or of such lists. */
export interface Part {
  /** The keys that lead to it. */
  readonly path: readonly (string | number)[];
  readonly shape: readonly number[];
}

/** A larger part is taken for a picture. */
const MOST_PART_NUMBERS = 1024;

function isList(value: unknown): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function shapeOf(value: unknown): number[] | undefined {
  if (typeof value === "number" || typeof value === "boolean") return [];
  if (!isList(value) || value.length === 0 || value.length > MOST_PART_NUMBERS) return undefined;
  const [first, ...others] = Array.from(value, shapeOf);
  return first && others.every((shape) => shape && String(shape) === String(first))
    ? [value.length, ...first]
    : undefined;
}

export function sizeOf(parts: readonly Part[]): number {
  return sum(parts.map(({ shape }) => shape.reduce((size, length) => size * length, 1)));
}

/** The numeric parts, and the paths of the others, such as text, pictures and lists of things. */
export function partsOf(value: unknown, path: Part["path"] = []): { parts: Part[]; others: string[] } {
  const shape = shapeOf(value);
  if (shape && sizeOf([{ path, shape }]) <= MOST_PART_NUMBERS)
    return { parts: [{ path, shape }], others: [] };
  if (typeof value !== "object" || value === null || isList(value))
    return { parts: [], others: [path.join(".")] };
  const inner = Object.entries(value).map(([key, part]) => partsOf(part, [...path, key]));
  return { parts: inner.flatMap(({ parts }) => parts), others: inner.flatMap(({ others }) => others) };
}

export function describeParts(parts: readonly Part[]): string {
  return listOf(parts.map(({ path, shape }) => `${path.join(".")}[${shape}]`));
}

/** Appends the numbers to `out`. */
export function flatten(value: unknown, parts: readonly Part[], out: number[] = []): number[] {
  const add = (part: unknown, shape: readonly number[], depth: number): void => {
    if (
      depth === shape.length
        ? !["number", "boolean"].includes(typeof part)
        : !isList(part) || part.length !== shape[depth]
    )
      throw new InputError(
        `The forecaster reads ${describeParts(parts)}, but found ${describeParts(partsOf(value).parts) || "no numbers"}.`,
      );
    if (depth === shape.length) out.push(Number(part));
    else for (const each of part as Iterable<unknown>) add(each, shape, depth + 1);
  };
  for (const { path, shape } of parts)
    add(
      path.reduce((inner, key) => Object(inner)[key], value),
      shape,
      0,
    );
  return out;
}

/** A copy of the value with these numbers in its parts. All else in it is shared. */
export function withNumbers(value: unknown, parts: readonly Part[], numbers: ArrayLike<number>): unknown {
  let next = 0;
  const replace = (inner: unknown, path: Part["path"]): unknown => {
    if (path.length > 0)
      return { ...Object(inner), [path[0]]: replace(Object(inner)[path[0]], path.slice(1)) };
    if (isList(inner)) return (inner as unknown[]).map((each) => replace(each, path));
    return typeof inner === "boolean" ? numbers[next++] > 0 : numbers[next++];
  };
  return parts.reduce((whole, { path }) => replace(whole, path), value);
}
