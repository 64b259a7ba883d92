import { codedError, type InputError } from "../input-error.js";
import type { Grid, Row } from "./grid.js";
import { scanWithoutTotals } from "./totals.js";
import { AMBIGUOUS_NUMBER, type DecimalMark, markOf, readNumber } from "./written-number.js";

export type { Row };

/** How many rows are searched for a number that shows the decimal mark. */
const MARK_ROWS = 10_000;

/** Most numbers read only one way, and need none of the care that the others do. */
const SIMPLE_NUMBER = /^(\d{1,20}|0\.\d+|\d{1,20}\.(\d\d?|\d{4,}))$/;

const BOOLEANS = new Map([
  ...["true", "yes", "1", "1.0", "1,0"].map((word) => [word, true] as const),
  ...["false", "no", "0", "0.0", "0,0"].map((word) => [word, false] as const),
]);

/** A name without its letter case, spaces and punctuation: "Status Code" and "status_code" are one. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_\-()[\]:]/g, "");
}

/** The first few names, for a message. */
export function listNames(names: readonly (string | number)[], most = 30): string {
  const rest = names.length > most ? ` and ${names.length - most} more` : "";
  return `${names.slice(0, most).join(", ")}${rest}`;
}

/** Rows under named columns, whatever the file's format. Rows are read on demand, so a large file costs only its text. */
export class Table {
  /** Without pandas' index and other columns that a header leaves unnamed. With no header, their names are 1, 2, 3… */
  readonly columns: readonly Column[];
  readonly hasHeader: boolean;
  /** What was left out or assumed. Reading cells can add to it, so pass it on last. */
  readonly warnings: string[];

  constructor(
    readonly path: string,
    readonly grid: Grid,
  ) {
    this.hasHeader = grid.names.some(Boolean);
    this.columns = grid.names
      .map((name, index) => new Column(this, index, this.hasHeader ? name : String(index + 1)))
      .filter(({ name }) => !/^(Unnamed: \d+(\.\d+)?)?$/i.test(name));
    this.warnings = [...(grid.warnings ?? [])];
  }

  /** The column with the first of these names that the table has, in any letter case. `hits` finds `counts.hits` too. */
  find(...names: readonly string[]): Column | undefined {
    for (const name of names) {
      const folded = foldName(name);
      const matches = [
        this.columns.filter((column) => column.name === name),
        this.columns.filter((column) => foldName(column.name) === folded),
        this.columns.filter((column) => foldName(column.name).endsWith(`.${folded}`)),
      ].find((found) => found.length > 0);
      if (matches?.length === 1) return matches[0];
      if (matches) {
        const found = listNames(matches.map((column) => column.name));
        throw codedError("invalid-table", `${this.path}: several columns could be "${name}": ${found}.`);
      }
    }
    return undefined;
  }

  /** The column with this name, or this number from 1. */
  findOrNumbered(name: string): Column | undefined {
    return this.find(name) ?? this.columns.find(({ index }) => String(index + 1) === name);
  }

  /** The same, and `advice` ends the message if there is none. */
  column(name: string, advice = ""): Column {
    const column = this.findOrNumbered(name);
    if (column) return column;
    throw codedError(
      "invalid-table",
      `${this.path} has no column "${name}". ${this.describeColumns()} ${advice}`.trim(),
    );
  }

  describeColumns(): string {
    const names = listNames(this.columns.map(({ name }) => name));
    return this.hasHeader ? `Its columns are ${names}.` : `It has no header, so its columns are ${names}.`;
  }

  /** Such as "log.csv, line 7". */
  placeOf({ line }: Pick<Row, "line">): string {
    return `${this.path}, ${this.grid.counting} ${line}`;
  }

  /** Every row. One of totals is refused. */
  forEach(visit: (row: Row) => void): void {
    scanWithoutTotals(this.grid, visit, (row, word) => {
      throw codedError(
        "invalid-table",
        `${this.placeOf(row)}: "${word}" sums up other rows. Delete that row.`,
      );
    });
  }

  map<Value>(read: (row: Row) => Value): Value[] {
    const values: Value[] = [];
    this.forEach((row) => void values.push(read(row)));
    return values;
  }

  /** The first row that passes the test. */
  first(test: (row: Row) => boolean = () => true): Row | undefined {
    let found: Row | undefined;
    this.grid.scan((row) => {
      if (test(row)) found = row;
      return found !== undefined;
    });
    return found;
  }
}

/** Reads one column's cells. Every message names the file, the line and the column. */
export class Column {
  private mark?: DecimalMark;

  constructor(
    private readonly table: Table,
    readonly index: number,
    readonly name: string,
  ) {}

  /** The cell as it stands: text, a JSON value, or undefined where a JSON record lacks the key. */
  value(row: Row): unknown {
    return row.cells[this.index];
  }

  /** Without spaces around it, and empty for a missing value. */
  text(row: Row): string {
    const value = this.value(row) ?? "";
    return typeof value === "object" ? "[…]" : String(value).trim();
  }

  /** An error to throw, such as `log.csv, line 7, column ms: expected a number, but found "x".` */
  fault(row: Row, expected: string): InputError {
    const text = this.text(row);
    const missing = this.value(row) === null ? "found null, NaN or Infinity" : "the cell is empty";
    const shown = Array.isArray(this.value(row)) ? "a list" : JSON.stringify(text.slice(0, 60));
    const found = text === "" ? missing : `found ${shown}`;
    return codedError("invalid-table", `${this.placeOf(row)}: expected ${expected}, but ${found}.`);
  }

  /** A finite number, or NaN. `text` stands in for the cell's, where that holds more than the number. */
  numberOrNaN(row: Row, text?: string): number {
    const value = text ?? this.value(row);
    if (typeof value === "number") return Number.isFinite(value) ? value : Number.NaN;
    if (typeof value === "string" && SIMPLE_NUMBER.test(value)) return Number(value);
    const written = (text ?? this.text(row)).normalize("NFKC").replace("−", "-");
    const ambiguous = AMBIGUOUS_NUMBER.exec(written);
    if (ambiguous) this.mark ??= this.settleMark(row, ambiguous[1] as DecimalMark);
    let number = readNumber(written, (ambiguous && this.mark) || ".");
    if (Number.isNaN(number)) number = readNumber(written, ",");
    return Number.isFinite(number) ? number : Number.NaN;
  }

  /** With a decimal point or comma, within bounds that are both included. */
  number(row: Row, least = Number.NEGATIVE_INFINITY, most = Number.POSITIVE_INFINITY): number {
    const number = this.numberOrNaN(row);
    if (number >= least && number <= most) return number;
    throw this.fault(row, Number.isFinite(least) ? `a number from ${least} to ${most}` : "a number");
  }

  /** 7 or 7.0. */
  whole(row: Row): number {
    const number = this.numberOrNaN(row);
    if (Number.isSafeInteger(number)) return number;
    throw this.fault(row, "a whole number");
  }

  /** True, yes or 1, and their opposites, in any letter case. Undefined for anything else. */
  booleanOrUndefined(row: Row): boolean | undefined {
    return BOOLEANS.get(this.text(row).toLowerCase());
  }

  boolean(row: Row): boolean {
    const value = this.booleanOrUndefined(row);
    if (value === undefined) throw this.fault(row, "true or false, or 1 or 0");
    return value;
  }

  private placeOf(row: Row): string {
    return `${this.table.placeOf(row)}, column ${this.name}`;
  }

  /** Decides how to read 1.234 or 1,234: by the column's other numbers, then the table's, then its separator. */
  private settleMark(row: Row, found: DecimalMark): DecimalMark {
    const { separator } = this.table.grid;
    const elsewhere = new Set<DecimalMark | undefined>();
    let hasWholes = false;
    let own: DecimalMark | undefined;
    let rows = 0;
    this.table.grid.scan((other) => {
      const withoutUnit = this.text(other).replace(/(?<=\d) ?[a-zµμ]+$/i, "");
      hasWholes ||= /^[+-]?\d+$/.test(withoutUnit);
      own = markOf(withoutUnit);
      for (const cell of other.cells) if (typeof cell === "string") elsewhere.add(markOf(cell.trim()));
      return own || ++rows === MARK_ROWS;
    });
    if (own) return own;
    if (elsewhere.has(".") !== elsewhere.has(",")) return elsewhere.has(".") ? "." : ",";
    if (found === "." && (separator ?? ",") === ",") return found;

    const text = this.text(row);
    const [decimal, thousands] = [text.replace(",", "."), text.replace(found, "")];
    const isUsual = found === (separator === ";" ? "," : ".");
    if (!isUsual && (hasWholes || separator === ",")) {
      throw codedError(
        "invalid-table",
        `${this.placeOf(row)}: "${text}" could be ${decimal} or ${thousands}. Save numbers without ` +
          "thousands separators, or with a fourth decimal.",
      );
    }
    this.table.warnings.push(
      `${this.placeOf(row)}: "${text}" is read as ${decimal}, and not as ${thousands}.`,
    );
    return found;
  }
}
