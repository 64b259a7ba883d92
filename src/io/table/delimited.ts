import Papa from "papaparse";
import { codedError } from "../input-error.js";
import { changeLines } from "../lines.js";
import type { Grid, Row } from "./grid.js";
import { isNumber } from "./written-number.js";

interface TextRow extends Row {
  readonly cells: readonly string[];
}

/** In order of preference, since a file with semicolons has commas in its numbers. */
const SEPARATORS = ["\t", ";", ",", "|"];
/** No text holds it, so each line is one cell. */
const ONE_COLUMN = "\x1f";
/** The separator and the header are found within this many rows and characters. */
const [SAMPLE_ROWS, SAMPLE_LENGTH] = [200, 1 << 20];
/** Among fewer fractions, a first value of 0 may well be a value. */
const LEAST_SERIES_ROWS = 10;
const SPACED_NUMBERS = /^ *\d+([.,]\d+)?( +\d+([.,]\d+)?)+ *$/;
const COMMENT = /^#[\s{]/;
/** Cells that are no numbers, but no names of columns either. */
const STANDS_FOR_NUMBER = /^(nan|n\/a|-?inf(inity)?|null|#(n\/a|.*[!?])|-?\d[\d.,]* ?[nuμm]?s)$/i;

const filledOf = ({ cells }: TextRow): string[] =>
  cells.map((cell) => cell.normalize("NFKC").trim()).filter(Boolean);
const hasNumber = (row: TextRow): boolean =>
  filledOf(row).some((cell) => isNumber(cell) || STANDS_FOR_NUMBER.test(cell));

/** Visits the rows that are not blank until `visit` returns true. */
function scanText(text: string, separator: string, visit: (row: TextRow, fault?: string) => unknown): void {
  let [line, start] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter: separator,
    newline: "\n",
    // The fast mode splits the whole text at once.
    fastMode: false,
    step({ data: cells, errors, meta }, parser) {
      // pandas writes a missing value in a lone column as "", which is no blank row.
      const isBlank =
        cells.every((cell) => cell.trim() === "") && !(cells.length === 1 && text[start] === '"');
      if (!isBlank && visit({ line, cells }, errors[0]?.message)) parser.abort();
      for (; start < meta.cursor; line++) start = text.indexOf("\n", start) + 1 || text.length;
    },
  });
}

function sampleOf(text: string, separator: string): TextRow[] {
  const rows: TextRow[] = [];
  scanText(text.slice(0, SAMPLE_LENGTH), separator, (row) => {
    if (!COMMENT.test(row.cells[0])) rows.push(row);
    return rows.length === SAMPLE_ROWS;
  });
  return rows;
}

/** The most common value, the larger in a tie, and how often it comes. */
function modeOf(values: readonly number[]): { value: number; count: number } {
  const counted = values.map((value) => ({ value, count: values.filter((other) => other === value).length }));
  return counted.sort((one, other) => other.count - one.count || other.value - one.value)[0];
}

function findSeparator(text: string): string {
  const lines = sampleOf(text, ONE_COLUMN).map(({ cells }) => cells[0].trim());
  const mostLines = (pattern: RegExp): boolean =>
    2 * lines.filter((line) => pattern.test(line)).length > lines.length;
  if (mostLines(SPACED_NUMBERS) && !mostLines(/^[1-9]\d{0,2}( \d{3})+[.,]\d+$/)) return " ";
  // "5,3" is one number, and not two cells, where a line near it has no comma.
  const figures = lines.slice(Math.max(0, lines.findIndex(isNumber) - 1));
  if (mostLines(/^-?[\d.]+(,\d+)?$/) && figures.some((line) => !/[,;\t|]/.test(line))) return ONE_COLUMN;

  const [best] = SEPARATORS.flatMap((separator) => {
    const widths = sampleOf(text, separator).map(({ cells }) => cells.length);
    const split = widths.filter((width) => width > 1);
    return 2 * split.length > widths.length ? { separator, share: modeOf(split).count / widths.length } : [];
  }).sort((one, other) => other.share - one.share);
  return best?.separator ?? (mostLines(/\d\S* +\S*\d|[a-z] +\d/i) ? " " : ONE_COLUMN);
}

/** The fullest row of words above the first row of data, if it is not too short for more than a title. */
function findHeader(sample: readonly TextRow[], likelyName?: RegExp): TextRow | undefined {
  const [first, second] = sample;
  // pandas numbers the columns that have no name, and leaves the index's cell empty.
  if (first.cells[0] === "" && first.cells[1] === "0" && second?.cells[0] === "0") return first;
  // Without the index, a lone 0 stands above numbers that all have decimals.
  const isFraction = ({ cells }: TextRow): boolean => cells.length === 1 && /\d[.,]\d/.test(cells[0]);
  if (first.cells.join() === "0" && sample.length > LEAST_SERIES_ROWS && sample.slice(1).every(isFraction))
    return first;
  const usual = modeOf(sample.map((row) => filledOf(row).length)).value;
  const dataStart = sample.findIndex((row) => hasNumber(row) && filledOf(row).length >= usual);
  const wordy = sample.slice(0, dataStart < 0 ? undefined : dataStart).filter((row) => !hasNumber(row));
  const most = Math.max(...wordy.map((row) => filledOf(row).length));
  const fullest = wordy.filter((row) => filledOf(row).length === most);
  const header = fullest.findLast(({ cells }) => cells.some((cell) => likelyName?.test(cell))) ?? fullest[0];
  const isTitle = most === 1 && usual > 1 && (header.cells.length === 1 || header.cells[0] !== "");
  return isTitle ? undefined : header;
}

/** Text with one kind of line end, cut at commas, semicolons, tabs, bars or spaces. */
export function parseDelimited(source: string, path: string, likelyName?: RegExp): Grid {
  const [stated = "", statedSeparator] = /^"?sep=([,;\t|])"?.*/i.exec(source) ?? [];
  let text = source.slice(stated.length);
  const separator = statedSeparator ?? findSeparator(text);
  if (separator === " ")
    text = changeLines(text, (lines) => lines.replace(/[ \t]+/g, " ").replace(/^ | $/gm, ""));
  const sample = sampleOf(text, separator);
  if (sample.length === 0) throw codedError("invalid-table", `${path} is empty.`);
  const header = findHeader(sample, likelyName);
  const firstRow = sample.find((row) => (header ? row.line > header.line : hasNumber(row)));
  if (!firstRow) throw codedError("invalid-table", `${path} has no rows below its header.`);
  const width = header?.cells.length ?? modeOf(sample.map(({ cells }) => cells.length)).value;

  return {
    names: Array.from({ length: width }, (_, index) => header?.cells[index].trim() ?? ""),
    counting: "line",
    separator,
    scan: (visit) =>
      scanText(text, separator, (row, fault) => {
        const { line, cells } = row;
        if (line < firstRow.line || (COMMENT.test(cells[0]) && (width === 1 || cells.length !== width)))
          return false;
        // Files that were joined end to end repeat their header.
        if (header?.cells.every((name, index) => name === cells[index])) return false;
        if (fault) throw codedError("invalid-table", `${path}, line ${line}: ${fault.toLowerCase()}.`);
        if (cells.length > width && cells.slice(width).some((cell) => cell.trim() !== "")) {
          throw codedError(
            "invalid-table",
            `${path}, line ${line}: the row has ${cells.length} cells, but the table has ${width} ` +
              "columns. Put quotes around a value that holds the separator.",
          );
        }
        return visit(
          cells.length < width ? { line, cells: [...cells, ...Array(width - cells.length).fill("")] } : row,
        );
      }),
  };
}
