import Papa from "papaparse";
import {
  type EpisodeRow,
  FIXED_FIELDS,
  idleColumn,
  OPTIONAL_FIELDS,
  TASK_FIELD,
  VARIANT_FIELD,
} from "../stats/rows.js";

const ROWS_AT_ONCE = 10_000;

/** One line for each episode. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function formatEpisodes(rows: readonly EpisodeRow[]): Buffer {
  const counts = new Set<string>();
  for (const row of rows) for (const name in row.counts) counts.add(name);
  const optional = ([...OPTIONAL_FIELDS, TASK_FIELD, VARIANT_FIELD] as const).filter((column) =>
    rows.some((row) => row[column] !== undefined),
  );
  const idling = Object.keys(rows.find(({ whenIdle }) => whenIdle)?.whenIdle ?? {});
  const cellsOf = (row: EpisodeRow): unknown[] => [
    // An imported table may not say how many ticks there were.
    ...FIXED_FIELDS.map((column) => (Number.isNaN(row[column]) ? null : row[column])),
    ...[...counts].map((name) => row.counts[name]),
    ...optional.map((column) => row[column]),
    ...idling.map((name) => row.whenIdle?.[name]),
  ];
  const encode = (lines: unknown[][]): Buffer =>
    Buffer.from(`${Papa.unparse(lines, { newline: "\n", escapeFormulae: /^[=+\-@\t\r']/ })}\n`);

  // In pieces, since a million lines as one string under construction take several times their size.
  const pieces = [
    encode([
      [
        ...FIXED_FIELDS,
        ...[...counts].map((name) => (optional.some((field) => field === name) ? `count.${name}` : name)),
        ...optional,
        ...idling.map(idleColumn),
      ],
    ]),
  ];
  for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
    pieces.push(encode(rows.slice(start, start + ROWS_AT_ONCE).map(cellsOf)));
  }
  return Buffer.concat(pieces);
}
