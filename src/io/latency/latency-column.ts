import { InputError } from "../input-error.js";
import { MS_PER_UNIT } from "../quantities.js";
import type { Column, Row, Table } from "../table/table.js";

export const LATENCY_NAME = /latenc|duration|elapsed|(response|total|round.?trip).?time|\brtt/i;
const CLOCK_NAME = /elapsed|time|wall|clock/i;
const SURE_NAME = /latenc|duration|response|round.?trip/i;

/** A day. Anything longer is a timestamp, or is in another unit. */
const MAX_LATENCY_MS = 86_400_000;
/** Fewer rows are often in order by chance, or by design. */
export const LEAST_SORTED_ROWS = 8;

const UNIT_WORDS: readonly (readonly [unit: string, words: RegExp])[] = [
  ["ns", /^(ns|nsecs?|nanos|nanoseconds?)$/i],
  ["us", /^([uµμ]s|usecs?|micros|microseconds?)$/i],
  ["ms", /^(ms|msecs?|millis|milliseconds?)$/i],
  ["s", /^(s|secs?|seconds?)$/i],
];
const LETTERS_AFTER_NUMBER = /^(.*\d)\s*([a-zµμ]+)$/i;

export function unitOfWord(word = ""): string | undefined {
  return UNIT_WORDS.find(([, words]) => words.test(word))?.[0];
}

/** The unit at the end of a name such as `latency_ms`, `latencyMs` or `Time (s)`. A rate such as `tokens/s` has none. */
export function unitOfName(name: string): string | undefined {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").match(/[a-zµμ]+/gi) ?? [];
  return name.includes("/") || /^per$/i.test(words.at(-2) ?? "") ? undefined : unitOfWord(words.at(-1));
}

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

/** The only column, or the only one that is named like a latency, or else like a time. */
export function findLatencyColumn(table: Table): Column {
  if (table.columns.length === 1) return table.columns[0];
  const named = table.columns.filter(({ name }) => LATENCY_NAME.test(name));
  const timed = (named.length > 0 ? named : table.columns).filter(
    ({ name }) => unitOfName(name) && !/stamp|start|end|offset|epoch|^t?_?s$/i.test(name),
  );
  const [found] = [named, timed].find((each) => each.length === 1) ?? [];
  if (found && !couldBeClock(table, found)) return found;
  const clock = found ? ` ${found.name} only rises, as a clock does.` : "";
  const commas = !table.hasHeader && table.columns.length === 2 && table.grid.separator === ",";
  throw new InputError(
    `${table.path}: which column holds the latencies?${clock} ${table.describeColumns()} Name it with column=, and its unit with unit=.` +
      (commas ? " If the commas are decimal commas, put a header such as latency_ms above the numbers." : ""),
  );
}

export function latencyReader(table: Table, column: Column, unit?: string): (row: Row) => number {
  return (row) => {
    let [amount, ownUnit] = [column.numberOrNaN(row), unit];
    if (Number.isNaN(amount)) {
      const [, number, word] = LETTERS_AFTER_NUMBER.exec(column.text(row)) ?? [];
      ownUnit = unitOfWord(word);
      if (ownUnit) amount = column.numberOrNaN(row, number);
    }
    if (!(amount >= 0)) throw column.fault(row, "a latency of 0 or more");
    if (ownUnit === undefined) {
      throw new InputError(
        `${table.placeOf(row)}: what unit is ${column.text(row)} in? Add unit=s, unit=ms, unit=us or ` +
          `unit=ns to the schedule, as in latency:${table.path},unit=ms.`,
      );
    }
    // To the nanosecond, so that 0.0421 s is the same as 42.1 ms.
    const latencyMs = Math.round(amount * (MS_PER_UNIT.get(ownUnit) as number) * 1e6) / 1e6;
    if (latencyMs > MAX_LATENCY_MS) throw column.fault(row, `a latency in ${ownUnit} of a day at most`);
    return latencyMs + 0;
  };
}
