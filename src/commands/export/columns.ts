// Rows of named values on their way to arrays. Each job appends to a file for each array, and those are joined at the end.

import { appendFileSync, createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { withFileError } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import type { NdArray } from "../../io/nd-array.js";
import type { StreamedArray } from "../../io/npz.js";
import { sum } from "../../stats/moments.js";

/** One row of an array. Text has no type until its longest row is known. */
export type Entry = NdArray | string;

export interface Column {
  readonly name: string;
  /** Null for text. */
  readonly dtype: string | null;
  readonly shape: readonly number[];
  /** Of text, in code points. */
  longest: number;
}

/** What a job has written. Its files are numbered as its columns are. */
export interface Part {
  readonly prefix: string;
  readonly rows: number;
  readonly columns: readonly Column[];
}

const FLUSH_BYTES = 8 << 20;

function checkLike(
  column: Column | undefined,
  { name, dtype, shape }: Omit<Column, "longest">,
): asserts column is Column {
  const describe = (each: Omit<Column, "longest">): string =>
    each.dtype ? `${each.dtype} of shape (${each.shape.join(", ")})` : "text";
  if (!column) throw new InputError(`Only some decisions have ${name}, and an array needs it in all.`);
  if (describe(column) !== describe({ name, dtype, shape }))
    throw new InputError(
      `${name} is ${describe(column)} in one decision and ${describe({ name, dtype, shape })} in another, and an array needs one shape.`,
    );
}

export class PartWriter {
  private rows = 0;
  private readonly columns = new Map<string, Column & { pieces: Uint8Array[] }>();
  private heldBytes = 0;

  constructor(private readonly prefix: string) {}

  add(row: ReadonlyMap<string, Entry>): void {
    for (const [name, entry] of row) {
      const isText = typeof entry === "string";
      const found = { name, dtype: isText ? null : entry.dtype, shape: isText ? [] : entry.shape };
      if (this.rows === 0) this.columns.set(name, { ...found, longest: 1, pieces: [] });
      const column = this.columns.get(name);
      checkLike(column, found);
      const piece = isText ? Buffer.from(`${JSON.stringify(entry)}\n`) : entry.bytes;
      if (isText) column.longest = Math.max(column.longest, [...entry].length);
      column.pieces.push(piece);
      this.heldBytes += piece.length;
    }
    for (const column of this.columns.values()) if (!row.has(column.name)) checkLike(undefined, column);
    this.rows++;
    if (this.heldBytes > FLUSH_BYTES) this.flush();
  }

  close(): Part {
    this.flush();
    return {
      prefix: this.prefix,
      rows: this.rows,
      columns: [...this.columns.values()].map(({ pieces, ...column }) => column),
    };
  }

  private flush(): void {
    for (const [index, { pieces }] of [...this.columns.values()].entries()) {
      const path = `${this.prefix}-${index}`;
      withFileError("write", path, () => appendFileSync(path, Buffer.concat(pieces.splice(0))));
    }
    this.heldBytes = 0;
  }
}

/** NumPy's text is UTF-32, padded with zeros. */
async function* padded(path: string, longest: number): AsyncIterable<Uint8Array> {
  for await (const line of createInterface({ input: createReadStream(path) })) {
    const codes = new Uint32Array(longest);
    codes.set(Array.from(JSON.parse(line) as string, (character) => character.codePointAt(0) as number));
    yield new Uint8Array(codes.buffer);
  }
}

/** Each part must have a row. */
export function joinParts(parts: readonly Part[]): StreamedArray[] {
  const rows = sum(parts.map((part) => part.rows));
  for (const { columns } of parts)
    for (const column of columns)
      checkLike(
        parts[0].columns.find(({ name }) => name === column.name),
        column,
      );
  return parts[0].columns.map((first) => {
    const { name, dtype, shape } = first;
    const pieces = parts.map(({ prefix, columns }) => {
      const index = columns.findIndex((column) => column.name === name);
      checkLike(columns[index], first);
      return { path: `${prefix}-${index}`, longest: columns[index].longest };
    });
    const longest = pieces.reduce((most, piece) => Math.max(most, piece.longest), 1);
    return {
      name,
      dtype: dtype ?? `<U${longest}`,
      shape: [rows, ...shape],
      async *bytes() {
        for (const { path } of pieces) yield* dtype ? createReadStream(path) : padded(path, longest);
      },
    };
  });
}
