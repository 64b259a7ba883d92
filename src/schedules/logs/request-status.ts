import { codedError } from "../../io/input-error.js";
import type { Column, Row, Table } from "../../io/table/table.js";
import type { Tool } from "./tools.js";

export interface StatusSettings {
  /** The column that marks failures, or `none`. */
  readonly status?: string;
  /** The statuses that are successes, with `|` between them. */
  readonly ok?: string;
}

const STATUS_NAME =
  /(^|\.)((http|response|g?rpc|otel|span)?.?(status|code|status.?code)|(is.?)?(success(ful)?|ok|error|failed|failure)|err|exception|timed.?out|(exit|return).?code)$/i;
/** Such as `error_code`, or any key inside an `error` object. */
const ERROR_DETAIL = /(^|\.)(err(or)?|exception)(\..+|.?(message|msg|code|type|kind))$/i;
/** Columns in which an empty cell or a zero is good news. */
const FAULT_NAME = /err|exception|fail|exit|return.?code|timed?.?out/i;
/** An error that may be a controller's: how far it is from its target. */
const MEASURED_ERROR = /(^|\.)err(or)?(\.(?!code|status|errno|type|kind|message|msg).+)?$/i;
const SUCCESS_NAME = /success|ok$|pass|expected/i;
/** OpenTelemetry leaves the status of a span that went well unset. */
const SUCCESS_WORD =
  /^(status.?code.)?(ok(ay)?|unset|success(ful)?|succeeded|pass(ed)?|done|completed?|true|yes)\.?$/i;
const NO_FAULT = /^(|none|null|nil|nan|n\/a|-|ok|success)$/i;
const HTTP_CODE = /^(000|[1-5]\d\d)$/;
/** How many rows show that a column without a name holds HTTP codes. */
const CODE_ROWS = 1000;
const MAX_JUDGED = 10_000;

/** The columns that say how a request went: by their names, or without a header, by holding HTTP codes alone. */
function findStatusColumns(table: Table, latencies: readonly Column[]): Column[] {
  const others = table.columns.filter((column) => !latencies.includes(column));
  // A column named timeout holds either the limit or whether it was hit.
  const saysTimedOut = (column: Column): boolean =>
    /(^|\.)(is.?)?time.?out$/i.test(column.name) &&
    !!table.first((row) => /^(true|yes)$/i.test(column.text(row)));
  if (table.hasHeader)
    return others
      .filter(
        (column) => STATUS_NAME.test(column.name) || ERROR_DETAIL.test(column.name) || saysTimedOut(column),
      )
      .filter((column) => FAULT_NAME.test(column.name) || table.first((row) => column.text(row) !== ""))
      .filter((column) => !isMeasurement(table, column));
  return others.filter((column) => {
    let [rows, hasSuccess] = [0, false];
    const stop = table.first((row) => {
      hasSuccess ||= column.text(row) === "200";
      return ++rows > CODE_ROWS || !HTTP_CODE.test(column.text(row));
    });
    return hasSuccess && (stop === undefined || rows > CODE_ROWS);
  });
}

/** Fractions show that an error is measured. Flags, HTTP codes and words show that it is a failure. */
function isMeasurement(table: Table, column: Column): boolean {
  if (!MEASURED_ERROR.test(column.name)) return false;
  let odd: Row | undefined;
  const telling = table.first((row) => {
    if (NO_FAULT.test(column.text(row))) return false;
    const value = column.numberOrNaN(row);
    if (value !== 0 && value !== 1 && !(value >= 400 && value < 600)) odd ??= row;
    return !Number.isInteger(value);
  });
  const isMeasured =
    telling !== undefined &&
    (Array.isArray(column.value(telling))
      ? typeof (column.value(telling) as unknown[])[0] === "number"
      : !Number.isNaN(column.numberOrNaN(telling)));
  if (isMeasured)
    table.warnings.push(`${table.path}: ${column.name} holds measurements, so it marks no failures.`);
  if (telling || !odd) return isMeasured;
  throw codedError(
    "invalid-log",
    `${table.placeOf(odd)}: is ${column.text(odd)} in ${column.name} the code of a failure, or a measurement? ` +
      `Give status=${column.name} if all but 0 are failures, and otherwise status=none or another column.`,
  );
}

/** Whether 0 is a success, as it is in gRPC and OpenTelemetry. Among HTTP codes it stands for no reply. */
function isZeroGood(table: Table, column: Column): boolean {
  if (/rpc/i.test(column.name)) return true;
  if (/http/i.test(column.name) || SUCCESS_NAME.test(column.name)) return false;
  let hasHigher = false;
  let one: Row | undefined;
  const other = table.first((row) => {
    const code = column.numberOrNaN(row);
    if (code === 1) one ??= row;
    hasHigher ||= code > 2;
    return column.text(row) !== "" && !(code >= 0 && code < 100 && column.text(row) !== "000");
  });
  // 1 is a failure in gRPC, but a success in OpenTelemetry and as a flag.
  if (one && !other && !hasHigher)
    throw column.fault(one, "an HTTP code, true or false (or say with ok= which values are successes)");
  return !other;
}

/** Whether a cell marks a failure. */
function marksFailure(column: Column, row: Row, zeroIsGood: () => boolean): boolean {
  const text = column.text(row).normalize("NFKC");
  const truth = column.booleanOrUndefined(row);
  if (FAULT_NAME.test(column.name)) return truth ?? !(NO_FAULT.test(text) || column.numberOrNaN(row) === 0);
  if (SUCCESS_NAME.test(column.name) && truth !== undefined) return !truth;
  // Protocol buffers leave out a code of 0.
  if (text === "") return !zeroIsGood();
  const code = column.numberOrNaN(row, text.replace(/^(\d{3}) [a-z].*/i, "$1"));
  if (Number.isNaN(code)) return !SUCCESS_WORD.test(text);
  if (Number.isInteger(code) && code >= 0 && code < 100 && zeroIsGood()) return code !== 0;
  if (code <= 0 || (code >= 100 && Number.isInteger(code))) return code <= 0 || code >= 400;
  throw column.fault(row, "an HTTP code, true or false (or say with ok= which values are successes)");
}

/** Judges rows by one column. `successes`, where given, are the only values that are no failure. */
function failureTest(
  table: Table,
  column: Column,
  isTools: boolean,
  successes?: readonly string[],
): (row: Row) => boolean {
  let zeroIsGood = isTools ? false : undefined;
  const judge = (row: Row): boolean =>
    successes
      ? !successes.includes(
          column
            .text(row)
            .normalize("NFKC")
            .toLowerCase()
            .replace(/[.,]0+$/, ""),
        )
      : marksFailure(column, row, () => (zeroIsGood ??= isZeroGood(table, column)));
  // A log has few distinct statuses, so each is judged once.
  const judged = new Map<unknown, boolean>();
  return (row) => {
    const value = column.value(row);
    const failed = judged.get(value) ?? judge(row);
    if (judged.size < MAX_JUDGED) judged.set(value, failed);
    return failed;
  };
}

/** Finds how a log marks failures. Of a tool's columns the first that is filled decides, and of others any may. */
export function readStatus(
  table: Table,
  latencies: readonly Column[],
  { status, ok }: StatusSettings,
  tool?: Tool,
): { columns: readonly Column[]; hasFailed(row: Row): boolean } {
  const preset = status === undefined ? tool?.status?.flatMap((name) => table.find(name) ?? []) : undefined;
  const named = status === undefined ? undefined : status === "none" ? [] : [table.column(status)];
  const columns = named ?? preset ?? findStatusColumns(table, latencies);
  if (ok !== undefined && columns.length !== 1) {
    throw codedError("invalid-log", `${table.path}: ok= needs status=, to name the column that it is about.`);
  }
  const successes = ok?.split("|").map((value) => value.trim().toLowerCase());
  const tests = columns.map((column) => failureTest(table, column, tool !== undefined, successes));
  const hasFailed = (row: Row): boolean => {
    const deciding = preset?.findIndex((column) => column.text(row) !== "") ?? -1;
    return deciding < 0 ? tests.some((test) => test(row)) : tests[deciding](row);
  };
  return { columns, hasFailed };
}
