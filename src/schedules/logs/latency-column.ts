// Which column of a table holds the latencies.
import { codedError } from "../../io/input-error.js";
import type { Column, Table } from "../../io/table/table.js";
import { isSummaryName, refuseSummaryName } from "./summaries.js";
import { unitOfName } from "./units.js";

export const LATENCY_NAME = /latenc|duration|elapsed|(response|total|round.?trip).?time|\brtt/i;
const CLOCK_NAME = /elapsed|time|wall|clock/i;
const SURE_NAME = /latenc|duration|response|round.?trip/i;
const START_NAME = /start|begin|sent|(^|[^a-z])(send|t0|tx)/i;
const END_NAME = /(^|[^a-z])end|finish|stop|done|receiv|recv|complet|(^|[^a-z])(t1|rx)/i;

/** Fewer rows are often in order by chance, or by design. */
export const LEAST_SORTED_ROWS = 8;

/** Whether a column may be the time since the start: it only rises, and another column could hold the latencies. */
function couldBeClock(table: Table, column: Column): boolean {
  const first = table.first();
  const isRival = (other: Column): boolean =>
    other !== column &&
    (LATENCY_NAME.test(other.name) ||
      !!unitOfName(other.name) ||
      (!!first && other.numberOrNaN(first) % 1 > 0));
  if (!CLOCK_NAME.test(column.name) || SURE_NAME.test(column.name) || !table.columns.some(isRival))
    return false;
  let [rows, last] = [0, Number.NEGATIVE_INFINITY];
  const fall = table.first((row) => {
    const value = column.numberOrNaN(row);
    if (Number.isNaN(value)) return false;
    const falls = value < last;
    [rows, last] = [rows + 1, value];
    return falls;
  });
  return fall === undefined && rows >= LEAST_SORTED_ROWS;
}

/** The setting for two clocks, if the table seems to have them. */
function clocksOf({ columns }: Table): { end: Column; setting: string } | undefined {
  const [start, end] = [START_NAME, END_NAME].map((pattern) =>
    columns.find(({ name }) => pattern.test(name) && !LATENCY_NAME.test(name) && !/byte/i.test(name)),
  );
  return start && end && start !== end ? { end, setting: `column=${end.name}-${start.name}` } : undefined;
}

/** The only column, or the only one that is named like a latency, or else like a time. */
export function findLatencyColumn(table: Table): Column {
  if (table.columns.length === 1) return table.columns[0];
  const single = table.columns.filter(({ name }) => !isSummaryName(name));
  const named = single.filter(({ name }) => LATENCY_NAME.test(name));
  const clocks = clocksOf(table);
  const timed = (named.length > 0 ? named : single).filter(
    (column) =>
      unitOfName(column.name) &&
      column !== clocks?.end &&
      !(clocks && START_NAME.test(column.name)) &&
      !/stamp|start|end|offset|epoch|^t?_?s$/i.test(column.name),
  );
  const summary = table.columns.find(
    ({ name }) => isSummaryName(name) && (LATENCY_NAME.test(name) || unitOfName(name)),
  );
  if (summary && named.length === 0) refuseSummaryName(summary.name, table.path);
  const [found] = [named, timed].find((each) => each.length === 1) ?? [];
  if (found && !couldBeClock(table, found)) return found;

  const stages = timed.length > 1 ? timed : named;
  const commas = !table.hasHeader && table.columns.length === 2 && table.grid.separator === ",";
  const advice = [
    found && `${found.name} only rises, as a clock does.`,
    table.describeColumns(),
    "Name it with column=, and its unit with unit=.",
    clocks && `For the time between two clocks, write ${clocks.setting}`,
    !clocks && stages.length > 1 && `For a sum of stages, write column=${stages[0].name}+${stages[1].name}`,
    commas && "If the commas are decimal commas, put a header such as latency_ms above the numbers.",
  ];
  throw codedError(
    "invalid-log",
    `${table.path}: which column holds the latencies? ${advice.filter(Boolean).join(" ")}`,
  );
}

/** A column that is added to a latency, or subtracted from it. */
export interface Term {
  readonly column: Column;
  readonly sign: 1 | -1;
  /** As in `0.25*inference_ms`, for a stage that is sped up. */
  readonly factor?: number;
}

const MAX_OPERATORS = 12;

/** A name may hold a hyphen or a plus too, so each cut is tried, and whole names first. */
function findTerm(table: Table, text: string): Omit<Term, "sign"> | undefined {
  const whole = table.findOrNumbered(text.trim());
  if (whole) return { column: whole };
  const [, factor, name] = /^\s*(\d{0,6}\.?\d{1,9})\s*\*(.+)$/.exec(text) ?? [];
  const column = name && table.findOrNumbered(name.trim());
  return column ? { column, factor: Number(factor) } : undefined;
}

function cutIntoTerms(table: Table, text: string, sign: Term["sign"]): Term[] | undefined {
  const whole = findTerm(table, text);
  if (whole) return [{ ...whole, sign }];
  for (const { index, 0: operator } of [...text.matchAll(/[+-]/g)].slice(0, MAX_OPERATORS).reverse()) {
    const first = findTerm(table, text.slice(0, index));
    const rest = first && cutIntoTerms(table, text.slice(index + 1), operator === "+" ? 1 : -1);
    if (rest) return [{ ...first, sign }, ...rest];
  }
  return undefined;
}

/** `NAME`, `END-START` or `A+B`, with names or numbers from 1. */
export function parseTerms(table: Table, text: string): Term[] {
  return cutIntoTerms(table, text, 1) ?? [{ column: table.column(text), sign: 1 }];
}
