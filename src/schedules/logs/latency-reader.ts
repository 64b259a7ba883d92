// From a row's cells to its latency in milliseconds.
import { codedError } from "../../io/input-error.js";
import { MS_PER_UNIT } from "../../io/quantities.js";
import type { Column, Row, Table } from "../../io/table/table.js";
import type { Term } from "./latency-column.js";
import { unitOfWord } from "./units.js";

/** A day. Anything longer is a timestamp, or is in another unit. */
export const MAX_LATENCY_MS = 86_400_000;
const LETTERS_AFTER_NUMBER = /^(.*\d)\s*([a-zµμ]+)$/i;
const NO_TIME = /^(|nan|n\/?a|null|none|-|inf(inity)?|#n\/a|timed?.?out|lost)$/i;
const DATE = /^(\d{4}[/-]\d\d[/-]\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(Z|[+-][\d:]+)?$/;
/** From here a double no longer holds a ninth decimal, and soon not even the whole number. */
const EXACT_BELOW = 1e6;

/** The unit of a column's bare numbers. */
export type UnitOf = (column: Column) => string | undefined;

function billionths(whole: string, decimals = ""): bigint {
  return BigInt(whole + decimals.slice(0, 9).padEnd(9, "0"));
}

/** A date with its year first, in nanoseconds. */
export function dateNs(text: string): bigint | undefined {
  const [, day, time, decimals, zone = "Z"] = DATE.exec(text) ?? [];
  const dateMs = day === undefined ? Number.NaN : Date.parse(`${day.replaceAll("/", "-")}T${time}${zone}`);
  return Number.isNaN(dateMs) ? undefined : billionths(String(dateMs / 1000), decimals);
}

function amountIn(
  table: Table,
  column: Column,
  row: Row,
  columnUnit?: string,
): { amount: number; msPerUnit: number } {
  let [amount, unit] = [column.numberOrNaN(row), columnUnit];
  if (Number.isNaN(amount)) {
    const [, number, word] = LETTERS_AFTER_NUMBER.exec(column.text(row)) ?? [];
    unit = unitOfWord(word);
    if (unit) amount = column.numberOrNaN(row, number);
  }
  if (!(amount >= 0)) throw column.fault(row, "a latency of 0 or more");
  if (unit === undefined) {
    throw codedError(
      "invalid-log",
      `${table.placeOf(row)}: what unit is ${column.text(row)} in? Add unit=s, unit=ms, unit=us or ` +
        `unit=ns to the schedule, as in latency:${table.path},unit=ms.`,
    );
  }
  return { amount, msPerUnit: MS_PER_UNIT.get(unit) as number };
}

/** Exact however large it is, since the difference of two clocks lies in their last digits. */
function termNs(table: Table, column: Column, row: Row, unit?: string): bigint {
  const text = column.text(row);
  const date = dateNs(text);
  if (date !== undefined) return date;
  const { amount, msPerUnit } = amountIn(table, column, row, unit);
  if (amount < EXACT_BELOW) return BigInt(Math.round(amount * msPerUnit * 1e6));
  if (/e/i.test(text) && typeof column.value(row) === "string")
    throw column.fault(
      row,
      "all the digits of a clock, which a spreadsheet rounds away unless the column is text",
    );
  const [, whole = BigInt(Math.floor(amount)).toString(), decimals = (amount % 1).toFixed(9).slice(2)] =
    /^(\d+)(?:[.,](\d*))?$/.exec(/[.,]/.test(text) ? text : `${text}.`) ?? [];
  return (billionths(whole, decimals) * BigInt(Math.round(msPerUnit * 1e6))) / 1_000_000_000n;
}

/** Gives NaN for a row that has no time. */
export function latencyReader(table: Table, terms: readonly Term[], unitOf: UnitOf): (row: Row) => number {
  const units = terms.map(({ column }) => unitOf(column));
  const lacksTime = (row: Row): boolean =>
    terms.some(({ column }) => typeof column.value(row) !== "number" && NO_TIME.test(column.text(row)));
  if (terms.length === 1 && terms[0].factor === undefined) {
    const [{ column }] = terms;
    return (row) => {
      if (lacksTime(row)) return Number.NaN;
      const { amount, msPerUnit } = amountIn(table, column, row, units[0]);
      // To the nanosecond, so that 0.0421 s is the same as 42.1 ms.
      const latencyMs = Math.round(amount * msPerUnit * 1e6) / 1e6;
      if (latencyMs <= MAX_LATENCY_MS) return latencyMs + 0;
      throw column.fault(
        row,
        `a latency in ${units[0] ?? "its unit"} of a day at most (for two clocks, give column=END-START)`,
      );
    };
  }
  return (row) => {
    if (lacksTime(row)) return Number.NaN;
    let totalNs = 0n;
    for (const [index, { column, sign, factor = 1 }] of terms.entries())
      totalNs +=
        (BigInt(Math.round(sign * factor * 1e9)) * termNs(table, column, row, units[index])) / 1_000_000_000n;
    const latencyMs = Number(totalNs) / 1e6;
    if (latencyMs >= 0 && latencyMs <= MAX_LATENCY_MS) return latencyMs;
    throw codedError(
      "invalid-log",
      `${table.placeOf(row)}: the columns give ${latencyMs} ms, but a latency lies between 0 and a day. Check their order and unit=.`,
    );
  };
}
