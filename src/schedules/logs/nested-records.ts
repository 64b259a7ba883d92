// Records or numbers that lie inside a JSON value.
import { codedError } from "../../io/input-error.js";
import { isRecord, type JsonRecords, numbered } from "../../io/table/records.js";
import { listNames } from "../../io/table/table.js";

const MAX_DEPTH = 32;
/** Enough of each list to see what it holds. */
const SAMPLED_ITEMS = 5;

/** What a path leads to, through any lists on the way. A key may itself hold dots. */
function* valuesAt(value: unknown, path: string, depth = 0): Generator<unknown> {
  if (depth > MAX_DEPTH) return;
  if (path === "") yield value;
  else if (Array.isArray(value)) for (const item of value) yield* valuesAt(item, path, depth + 1);
  else if (isRecord(value)) {
    const leads = (key: string): boolean => `${path}.`.toLowerCase().startsWith(`${key}.`.toLowerCase());
    const key = Object.keys(value).find(leads);
    if (key !== undefined) yield* valuesAt(value[key], path.slice(key.length + 1), depth + 1);
  }
}

/** The paths to lists of records or of numbers, with how many each has in the sample. */
function findLists(value: unknown, path: string, sizes: Map<string, number>, depth = 0): Map<string, number> {
  if (depth > MAX_DEPTH) return sizes;
  if (Array.isArray(value)) {
    if (isRecord(value[0]) || typeof value[0] === "number")
      sizes.set(path, (sizes.get(path) ?? 0) + value.length);
    for (const item of value.slice(0, SAMPLED_ITEMS)) findLists(item, path, sizes, depth + 1);
  } else if (isRecord(value)) {
    for (const key in value) findLists(value[key], path ? `${path}.${key}` : key, sizes, depth + 1);
  }
  return sizes;
}

/** Advice for a file whose first record holds lists, with the longest first. */
export function suggestRecords([first]: JsonRecords): string | undefined {
  const lists = [...findLists(first?.value, "", new Map())].filter(([path, size]) => path !== "" && size > 1);
  const settings = lists.sort(([, one], [, other]) => other - one).map(([path]) => `records=${path}`);
  return lists.length > 0
    ? `If its requests are in a list, name that: ${listNames(settings, 4)}.`
    : undefined;
}

/** What lies at a path in each record. A number becomes a record, whose one key is the path. */
export function recordsAt(records: JsonRecords, path: string, file: string): JsonRecords {
  const warnings = new Set<string>();
  function* items(): Generator<unknown> {
    let listsOfNumbers = 0;
    for (const { value } of records) {
      for (const found of valuesAt(value, path)) {
        const list: unknown[] = Array.isArray(found) ? found.flat(MAX_DEPTH) : [found];
        if (list.length > 1 && !isRecord(list[0])) listsOfNumbers++;
        for (const item of list) yield isRecord(item) ? item : { [path]: item };
      }
    }
    for (const warning of records.warnings ?? []) warnings.add(warning);
    if (listsOfNumbers > 1)
      warnings.add(`${file}: the numbers of ${listsOfNumbers} lists at ${path} are pooled.`);
  }
  if (items().next().done)
    throw codedError(
      "invalid-log",
      `${file} has nothing at records=${path}. ${suggestRecords(records) ?? ""}`.trim(),
    );
  return { ...numbered({ [Symbol.iterator]: items }), warnings };
}
