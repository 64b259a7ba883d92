import { InputError } from "../input-error.js";
import { isOpenObject, type JsonLine, parseJson, parseJsonLines } from "../json-lines.js";
import type { Grid, Row } from "./table.js";

const MAX_KEYS = 10_000;
const MAX_DEPTH = 32;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

interface Key {
  readonly name: string;
  readonly children: Map<string, Key>;
  index?: number;
}

/** JSON values as rows. Nested keys are joined with dots, and a bare value fills a column without a name. */
export function gridOfRecords(records: Iterable<JsonLine>, path: string, counting: string): Grid {
  const names: string[] = [];
  const rows: Row[] = [];
  const root: Key = { name: "", children: new Map() };
  let keys = 0;
  for (const { line, value: record } of records) {
    const cells = new Array<unknown>(names.length);
    const fill = (key: Key, value: unknown, depth: number): void => {
      if (depth > MAX_DEPTH || keys > MAX_KEYS) {
        throw new InputError(
          `${path}, ${counting} ${line}: a table may have ${MAX_KEYS} keys, nested ${MAX_DEPTH} deep, and this has more.`,
        );
      }
      if (!isRecord(value)) {
        key.index ??= names.push(key.name) - 1;
        cells[key.index] = value;
        return;
      }
      for (const name in value) {
        let child = key.children.get(name);
        if (!child) {
          child = { name: key === root ? name : `${key.name}.${name}`, children: new Map() };
          key.children.set(name, child);
          keys++;
        }
        fill(child, value[name], depth + 1);
      }
    };
    fill(root, record, 0);
    rows.push({ line, cells });
  }
  if (names.length === 0) throw new InputError(`${path} is empty.`);
  return { names, counting, scan: (visit) => void rows.some(visit) };
}

export function numbered(values: readonly unknown[]): JsonLine[] {
  return values.map((value, index) => ({ line: index + 1, value }));
}

/** JSON lines, or one JSON document: an array of records, or a single record. */
export function parseRecords(text: string, path: string): Grid {
  const [first, second = ""] = text.trimStart().split(/\n\s*/, 2);
  const continues = (): boolean => /^[,}\]]/.test(second) || (/[[{,]\s*$/.test(first) && isOpenObject(first));
  if (first.startsWith("{") && second !== "" && !continues()) {
    const warnings: string[] = [];
    const lines = parseJsonLines(text, path, (warning) => warnings.push(warning));
    return { ...gridOfRecords(lines, path, "line"), warnings };
  }
  const document = parseJson(text, path);
  return gridOfRecords(numbered(Array.isArray(document) ? document : [document]), path, "record");
}
