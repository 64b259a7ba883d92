import { InputError } from "../input-error.js";
import type { Column, Row, Table } from "../table/table.js";

export interface StatusSettings {
  /** The column that marks failures, or `none`. */
  readonly status?: string;
  /** The statuses that are successes, with `|` between them. */
  readonly ok?: string;
}

const STATUS_NAME =
  /(^|\.)((http|response)?.?(status|code|status.?code)|(is.?)?(success(ful)?|ok|error|failed|failure)|err|exception|timed.?out|(exit|return).?code)$/i;
/** Such as `error_code`, or any key inside an `error` object. */
const ERROR_DETAIL = /(^|\.)(err(or)?|exception)(\..+|.?(message|msg|code|type|kind))$/i;
/** Columns in which an empty cell or a zero is good news. */
const FAULT_NAME = /err|exception|fail|exit|return.?code|timed?.?out/i;
const SUCCESS_NAME = /success|ok$|pass|expected/i;
const SUCCESS_WORD = /^(ok(ay)?|success(ful)?|succeeded|pass(ed)?|done|completed?|true|yes)\.?$/i;
const NO_FAULT = /^(|none|null|nil|nan|n\/a|-|ok|success)$/i;
const HTTP_CODE = /^(000|[1-5]\d\d)$/;
/** How many rows show that a column without a name holds HTTP codes. */
const CODE_ROWS = 1000;

/** The columns that say how a request went: by their names, or without a header, by holding HTTP codes alone. */
function findStatusColumns(table: Table, latency: Column): Column[] {
  const others = table.columns.filter((column) => column !== latency);
  // A column named timeout holds either the limit or whether it was hit.
  const saysTimedOut = (column: Column): boolean =>
    /(^|\.)(is.?)?time.?out$/i.test(column.name) &&
    !!table.first((row) => /^(true|yes)$/i.test(column.text(row)));
  if (table.hasHeader)
    return others.filter(
      (column) => STATUS_NAME.test(column.name) || ERROR_DETAIL.test(column.name) || saysTimedOut(column),
    );
  return others.filter((column) => {
    let [rows, hasSuccess] = [0, false];
    const stop = table.first((row) => {
      hasSuccess ||= column.text(row) === "200";
      return ++rows > CODE_ROWS || !HTTP_CODE.test(column.text(row));
    });
    return hasSuccess && (stop === undefined || rows > CODE_ROWS);
  });
}

/** Whether a cell marks a failure. `successes`, where given, are the only values that do not. */
function marksFailure(column: Column, row: Row, successes?: readonly string[]): boolean {
  const text = column.text(row).normalize("NFKC");
  if (successes) return !successes.includes(text.toLowerCase().replace(/[.,]0+$/, ""));
  const truth = column.booleanOrUndefined(row);
  if (FAULT_NAME.test(column.name)) return truth ?? !NO_FAULT.test(text);
  if (SUCCESS_NAME.test(column.name) && truth !== undefined) return !truth;
  const code = column.numberOrNaN(row, text.replace(/^(\d{3}) [a-z].*/i, "$1"));
  if (Number.isNaN(code)) return !SUCCESS_WORD.test(text);
  if (code <= 0 || (code >= 100 && Number.isInteger(code))) return code <= 0 || code >= 400;
  throw column.fault(row, "an HTTP code, true or false (or say with ok= which values are successes)");
}

/** Judges rows by one column. A log has few distinct statuses, so each is judged once. */
function failureTest(column: Column, successes?: readonly string[]): (row: Row) => boolean {
  const judged = new Map<unknown, boolean>();
  return (row) => {
    const value = column.value(row);
    if (!judged.has(value)) judged.set(value, marksFailure(column, row, successes));
    return judged.get(value) as boolean;
  };
}

/** Finds how a log marks failures. Of a tool's columns the first that is filled decides, and of others any may. */
export function readStatus(
  table: Table,
  latency: Column,
  { status, ok }: StatusSettings,
  toolColumns?: readonly string[],
): { columns: readonly Column[]; hasFailed(row: Row): boolean } {
  const preset = status === undefined ? toolColumns?.flatMap((name) => table.find(name) ?? []) : undefined;
  const named = status === undefined ? undefined : status === "none" ? [] : [table.column(status)];
  const columns = named ?? preset ?? findStatusColumns(table, latency);
  if (ok !== undefined && columns.length !== 1) {
    throw new InputError(`${table.path}: ok= needs status=, to name the column that it is about.`);
  }
  const successes = ok?.split("|").map((value) => value.trim().toLowerCase());
  const tests = columns.map((column) => failureTest(column, successes));
  const hasFailed = (row: Row): boolean => {
    const deciding = preset?.findIndex((column) => column.text(row) !== "") ?? -1;
    return deciding < 0 ? tests.some((test) => test(row)) : tests[deciding](row);
  };
  return { columns, hasFailed };
}
