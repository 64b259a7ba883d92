// A row that sums up the others would be read as one more request or episode.
import type { Grid, Row } from "./grid.js";

const TOTAL = /^((grand |sub)?totals?|aggregated):?$/i;
/** These may also be a cell's honest value, so they count only at the head of a row. */
const OTHER_SUMMARY = /^(sum|average|avg|mean|median):?$/i;
const LONGEST_WORD = 16;

function isBlank(cell: unknown): boolean {
  return cell === undefined || cell === null || cell === "";
}

/** The cell that calls its row a summary, or -1. */
function summaryCellOf({ cells }: Row): number {
  let isHead = true;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (isBlank(cell)) continue;
    const word = typeof cell === "string" && cell.length <= LONGEST_WORD && cell > "9" ? cell.trim() : "";
    if (word && (TOTAL.test(word) || (isHead && OTHER_SUMMARY.test(word)))) return index;
    isHead = false;
  }
  return -1;
}

/**
 * Visits every row, and refuses one of totals. An arm or a stage may be called "total" too, so the row must also be the
 * only one of its name, or lack a cell that the first row has.
 */
export function scanWithoutTotals(
  grid: Grid,
  visit: (row: Row) => void,
  refuse: (row: Row, word: string) => never,
): void {
  const suspects = new Map<string, Row | undefined>();
  let first: Row | undefined;
  let last: Row | undefined;
  grid.scan((row) => {
    first ??= row;
    last = row;
    const at = summaryCellOf(row);
    if (at < 0) return void visit(row);
    const word = String(row.cells[at]).trim();
    const hasGaps = first.cells.some((cell, index) => !isBlank(cell) && isBlank(row.cells[index]));
    const isHead = row.cells.slice(0, at).every(isBlank);
    if (isHead && (hasGaps || /^[\d.,]+$/.test(String(first.cells[at])))) refuse(row, word);
    suspects.set(word, suspects.has(word) ? undefined : row);
    visit(row);
  });
  for (const [word, row] of suspects)
    if (row && (row === first || row === last) && first !== last) refuse(row, word);
}
