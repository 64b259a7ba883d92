import { codedError } from "../input-error.js";
import { isOpenObject, type JsonLine, parseJson, parseJsonLines } from "../json-lines.js";
import type { Grid, Row } from "./grid.js";

const MAX_KEYS = 10_000;
const MAX_DEPTH = 32;
/** A larger table is read again for each pass, since its rows would take many times the size of its text. */
const MAX_KEPT_CELLS = 10_000_000;
/** One JSON value is parsed whole, and more values than this could exhaust the heap. */
const MAX_VALUES = 30_000_000;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON values that can be gone through more than once. */
export interface JsonRecords extends Iterable<JsonLine> {
  /** What their `line` counts. */
  readonly counting: string;
  /** Whole once they have been gone through. */
  readonly warnings?: ReadonlySet<string>;
}

interface Key {
  readonly name: string;
  readonly children: Map<string, Key>;
  index?: number;
}

/** JSON values as rows. Nested keys are joined with dots, and a bare value fills a column without a name. */
export function gridOfRecords(records: JsonRecords, path: string): Grid {
  const { counting } = records;
  const names: string[] = [];
  const root: Key = { name: "", children: new Map() };
  let keys = 0;
  const fill = (row: { line: number; cells: unknown[] }, key: Key, value: unknown, depth: number): Row => {
    if (depth > MAX_DEPTH || keys > MAX_KEYS) {
      throw codedError(
        "invalid-table",
        `${path}, ${counting} ${row.line}: a table may have ${MAX_KEYS} keys, nested ${MAX_DEPTH} deep, and this has more.`,
      );
    }
    if (!isRecord(value)) {
      key.index ??= names.push(key.name) - 1;
      row.cells[key.index] = value;
      return row;
    }
    for (const name in value) {
      let child = key.children.get(name);
      if (!child) {
        child = { name: key === root ? name : `${key.name}.${name}`, children: new Map() };
        key.children.set(name, child);
        keys++;
      }
      fill(row, child, value[name], depth + 1);
    }
    return row;
  };
  const rowOf = ({ line, value }: JsonLine): Row =>
    fill({ line, cells: new Array(names.length) }, root, value, 0);

  let kept: Row[] | undefined = [];
  for (const record of records) {
    const row = rowOf(record);
    // A row costs about as much as eight cells.
    if (kept && kept.push(row) * (names.length + 8) > MAX_KEPT_CELLS) kept = undefined;
  }
  if (names.length === 0) throw codedError("invalid-table", `${path} is empty.`);
  const scan: Grid["scan"] = (visit) => {
    if (kept) return void kept.some(visit);
    for (const record of records) if (visit(rowOf(record))) return;
  };
  return { names, counting, warnings: [...(records.warnings ?? [])], scan };
}

export function numbered(values: Iterable<unknown>, counting = "record"): JsonRecords {
  return {
    counting,
    *[Symbol.iterator]() {
      let line = 0;
      for (const value of values) yield { line: ++line, value };
    },
  };
}

function refuseTooManyValues(text: string, path: string): void {
  let values = 0;
  for (let at = text.indexOf(","); at >= 0 && text.length > MAX_VALUES; at = text.indexOf(",", at + 1)) {
    if (++values < MAX_VALUES) continue;
    throw codedError(
      "over-limit",
      `${path} is one JSON value with over ${MAX_VALUES.toLocaleString("en-US")} parts, which is the limit. Save it as JSON lines or CSV.`,
    );
  }
}

/** JSON lines, or one JSON document: an array of records, or a single record. */
export function parseRecords(text: string, path: string): JsonRecords {
  const [first, second = ""] = text.trimStart().split(/\n\s*/, 2);
  const continues = (): boolean => /^[,}\]]/.test(second) || (/[[{,]\s*$/.test(first) && isOpenObject(first));
  if (first.startsWith("{") && second !== "" && !continues()) {
    const warnings = new Set<string>();
    const lines = (): Iterator<JsonLine> => parseJsonLines(text, path, (warning) => warnings.add(warning));
    return { counting: "line", warnings, [Symbol.iterator]: lines };
  }
  refuseTooManyValues(text, path);
  const document = parseJson(text, path);
  return numbered(Array.isArray(document) ? document : [document]);
}
