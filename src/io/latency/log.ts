import { readText } from "../files.js";
import { InputError } from "../input-error.js";
import { type Column, listNames, type Row, type Table } from "../table/table.js";
import {
  findLatencyColumn,
  LEAST_SORTED_ROWS,
  latencyReader,
  unitOfName,
  unitOfWord,
} from "./latency-column.js";
import { openLog } from "./open-log.js";
import { readStatus, type StatusSettings } from "./request-status.js";
import { recogniseTool, type Tool } from "./tools.js";

/** How to read a log. Each setting overrides what the tool's preset or the header says. */
export interface LogSettings extends StatusSettings {
  /** The column of latencies, by name or by number from 1. */
  readonly column?: string;
  readonly unit?: string;
  /** Keeps the requests whose URL or label is this text, or else holds it. */
  readonly filter?: string;
  /** Which of a file's several benchmarks, from 1. */
  readonly run?: number;
}

/** Every request, in the order in which they were sent. */
export interface LatencyLog {
  readonly tool: string | null;
  readonly column: string;
  /** Null where each cell states its own. */
  readonly unit: string | null;
  /** The columns that mark failures. */
  readonly status: readonly string[];
  readonly latenciesMs: Float64Array;
  /** 1 for a request that failed. */
  readonly failed: Uint8Array;
  /** Sorted by latency, so that the order of sending is lost. */
  readonly sorted: boolean;
  readonly warnings: readonly string[];
}

/** A number, or a date with its year first, as a number that sorts. NaN for anything else. */
function startOf(column: Column, row: Row): number {
  const number = column.numberOrNaN(row);
  if (!Number.isNaN(number)) return number;
  const [, day, time, zone = "Z"] =
    /^(\d{4}[/-]\d\d[/-]\d\d)[T ]([\d:.]+)(Z|[+-][\d:]+)?$/.exec(column.text(row)) ?? [];
  return Date.parse(`${day?.replaceAll("/", "-")}T${time}${zone}`);
}

/** Which rows are requests that the filter keeps. Without a tool's column of labels, any cell may match. */
function rowTest(
  table: Table,
  tool: Tool | undefined,
  label: Column | undefined,
  filter?: string,
): (row: Row) => boolean {
  const required = Object.entries(tool?.requests ?? {}).map(([name, value]) => ({
    column: table.column(name),
    value: value.toLowerCase(),
  }));
  const isRequest = (row: Row): boolean =>
    required.every(({ column, value }) => column.text(row).toLowerCase() === value);
  if (filter === undefined) return isRequest;
  const searched = label ? [label] : table.columns;
  const isExact = (row: Row): boolean =>
    isRequest(row) && searched.some((column) => column.text(row) === filter);
  return table.first(isExact)
    ? isExact
    : (row) => isRequest(row) && searched.some((column) => column.text(row).includes(filter));
}

function isMonotone(values: readonly number[]): boolean {
  const direction = Math.sign(values[values.length - 1] - values[0]);
  return (
    direction !== 0 &&
    values.every((value, index) => index === 0 || direction * (value - values[index - 1]) >= 0)
  );
}

/** Reads a load tool's log, or any table with a column of latencies. An unknown unit is asked for, never guessed. */
export function readLatencyLog(path: string, settings: LogSettings = {}): LatencyLog {
  const table = openLog(readText(path), path, settings.run);
  const tool = recogniseTool(table);
  const named = settings.column ?? tool?.latency;
  const column = named === undefined ? findLatencyColumn(table) : table.column(named);
  if (settings.unit !== undefined && !unitOfWord(settings.unit)) {
    throw new InputError(`${path}: unit= is s, ms, us or ns, but found "${settings.unit}".`);
  }
  const unit = unitOfWord(settings.unit) ?? unitOfName(column.name) ?? tool?.unit;
  const [start, label] = [tool?.start, tool?.label].map((name) =>
    name === undefined ? undefined : table.find(name),
  );
  const isWanted = rowTest(table, tool, label, settings.filter);
  const latencyOf = latencyReader(table, column, unit);
  const status = readStatus(table, column, settings, tool?.status);

  const [latenciesMs, failed, starts, strayLines]: number[][] = [[], [], [], []];
  const labels = new Set<string>();
  table.forEach((row) => {
    if (!isWanted(row)) return;
    // JSON lines may mix in records of other kinds, which have neither a latency nor a status.
    if (!tool && [column, ...status.columns].every((each) => each.value(row) === undefined)) {
      strayLines.push(row.line);
      return;
    }
    latenciesMs.push(latencyOf(row));
    failed.push(status.hasFailed(row) ? 1 : 0);
    if (start) starts.push(startOf(start, row));
    if (label && labels.size < 2) labels.add(label.text(row));
  });
  if (latenciesMs.length === 0) {
    const wanted = [
      tool?.requests && Object.values(tool.requests)[0],
      settings.filter && `"${settings.filter}"`,
    ].filter(Boolean);
    throw new InputError(
      `${path} holds no request${wanted.length > 0 ? ` with ${wanted.join(" and ")}` : ""}.`,
    );
  }

  const isDated = starts.length > 0 && !starts.some(Number.isNaN);
  const order = latenciesMs.map((_, index) => index);
  if (isDated) order.sort((one, other) => starts[one] - starts[other]);
  const inOrder = order.map((index) => latenciesMs[index]);
  const caveats = [
    strayLines.length > 0 &&
      `records without ${column.name} are left out (${table.grid.counting} ${listNames(strayLines, 5)}).`,
    start &&
      !isDated &&
      `the dates in ${start.name} do not begin with the year, so requests keep the file's order.`,
    // The labels are not quoted, since a URL may hold a secret.
    labels.size > 1 &&
      settings.filter === undefined &&
      `it mixes requests with different URLs or labels (column ${label?.name}). Choose among them with filter=TEXT.`,
    status.columns.length === 0 &&
      settings.status !== "none" &&
      "nothing in it marks failed requests, so a quick failure counts as a quick " +
        `answer.${tool ? "" : " Name a column with status=, or write status=none."}`,
    tool?.caveat && `${tool.name} ${tool.caveat}.`,
  ];
  return {
    tool: tool?.name ?? null,
    column: column.name,
    unit: unit ?? null,
    status: status.columns.map(({ name }) => name),
    latenciesMs: Float64Array.from(inOrder),
    failed: Uint8Array.from(order, (index) => failed[index]),
    sorted: tool?.sorted ?? (!isDated && inOrder.length >= LEAST_SORTED_ROWS && isMonotone(inOrder)),
    warnings: [...table.warnings, ...caveats.flatMap((caveat) => (caveat ? `${path}: ${caveat}` : []))],
  };
}
