import { readText } from "../../io/files.js";
import { codedError } from "../../io/input-error.js";
import { type Column, listNames, type Row, type Table } from "../../io/table/table.js";
import { collectK6, type RowReader } from "./k6.js";
import { findLatencyColumn, LEAST_SORTED_ROWS, parseTerms, type Term } from "./latency-column.js";
import { dateNs, latencyReader, MAX_LATENCY_MS } from "./latency-reader.js";
import { refuseMixedStages, refuseQueuedCalls } from "./mixed-rows.js";
import { type LayoutSettings, withLog } from "./open-log.js";
import { RequestList } from "./request-list.js";
import { readStatus, type StatusSettings } from "./request-status.js";
import { refuseSummaryName } from "./summaries.js";
import { recogniseTool, type Tool } from "./tools.js";
import { unitOfName, unitOfWord } from "./units.js";

/** How to read a log. Each setting overrides what the tool's preset or the header says. */
export interface LogSettings extends StatusSettings, LayoutSettings {
  readonly unit?: string;
  /** Keeps the requests whose URL or label is this text, or else holds it. `*` keeps all. */
  readonly filter?: string;
  /** Keeps the rows that took at least this long. */
  readonly aboveMs?: number;
  /** How many of the first requests are warm-up. */
  readonly skip?: number;
  /** How long a caller waits for a request that has no time. */
  readonly lostMs?: number;
}

/** Every request, in the order in which they were sent. */
export interface LatencyLog {
  readonly tool: string | null;
  readonly column: string;
  /** Where a latency is a sum of columns. */
  readonly stages?: readonly { readonly name: string; readonly factor: number }[];
  /** Null where each cell or column states its own. */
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

export const OWN_HEADER = "latency_ms,status,seed,tick";
const LISTED_LINES = 5;

/** A number, or a date with its year first, as a number that sorts. NaN for anything else. */
function startOf(column: Column, row: Row): number {
  const number = column.numberOrNaN(row);
  return Number.isNaN(number) ? Number(dateNs(column.text(row))) : number;
}

/** Which rows the filter keeps. Without a tool's column of labels, any cell may match. */
function filterOf(table: Table, label: Column | undefined, filter?: string): (row: Row) => boolean {
  if (filter === undefined || filter === "*") return () => true;
  const searched = label ? [label] : table.columns;
  const isExact = (row: Row): boolean => searched.some((column) => column.text(row) === filter);
  return table.first(isExact)
    ? isExact
    : (row) => searched.some((column) => column.text(row).includes(filter));
}

function isMonotone(values: Float64Array): boolean {
  const direction = Math.sign(values[values.length - 1] - values[0]);
  return (
    direction !== 0 &&
    values.every((value, index) => index === 0 || direction * (value - values[index - 1]) >= 0)
  );
}

function termsOf(table: Table, tool: Tool | undefined, { column, after }: LogSettings): Term[] {
  const named = column ?? tool?.latency;
  const terms: Term[] =
    named === undefined
      ? [{ column: after === undefined ? findLatencyColumn(table) : table.columns[0], sign: 1 }]
      : parseTerms(table, named);
  for (const term of terms) refuseSummaryName(term.column.name, table.path);
  return terms;
}

/** One request in each row. JSON lines may mix in records of other kinds, which have none of the `telling` keys. */
function collectRows(
  table: Table,
  reader: RowReader,
  requests: RequestList,
  telling: readonly Column[],
  start?: Column,
): string[] {
  const strayLines: number[] = [];
  let strays = 0;
  table.forEach((row) => {
    if (!reader.isWanted(row)) return;
    if (telling.length > 0 && telling.every((column) => column.value(row) === undefined)) {
      if (++strays <= LISTED_LINES) strayLines.push(row.line);
      return;
    }
    requests.add(reader.latencyOf(row), reader.hasFailed(row), row.line, start && startOf(start, row));
    reader.onRequest(row);
  });
  const more = strays > LISTED_LINES ? ` and ${strays - LISTED_LINES} more` : "";
  return strays === 0
    ? []
    : [
        `records without ${telling[0].name} are left out (${table.grid.counting} ${listNames(strayLines)}${more}).`,
      ];
}

/** In the order of sending, without the warm-up, and with a price on those that have no time. */
function arrange(
  table: Table,
  requests: RequestList,
  { skip = 0, lostMs }: LogSettings,
): Pick<LatencyLog, "latenciesMs" | "failed"> {
  const { count, latenciesMs: all, failed: marks, lostLines } = requests;
  if (skip >= count)
    throw codedError("invalid-log", `${table.path}: skip=${skip} leaves none of its ${count} requests.`);
  const order = requests.order()?.subarray(skip);
  const indexOf = (place: number): number => order?.[place] ?? skip + place;
  const latenciesMs = new Float64Array(count - skip).map((_, place) => all[indexOf(place)]);
  const failed = new Uint8Array(count - skip).map((_, place) => marks[indexOf(place)]);
  const firstLost = latenciesMs.findIndex(Number.isNaN);
  if (firstLost < 0) return { latenciesMs, failed };
  if (lostMs === undefined) {
    const line = lostLines.get(indexOf(firstLost));
    throw codedError(
      "invalid-log",
      `${line === undefined ? table.path : table.placeOf({ line })}: this request has no time, or failed in none. Say how long your client waits ` +
        "for such a one before it tries again, as in lost=2s, or lost=0 if it really fails at once.",
    );
  }
  return {
    latenciesMs: latenciesMs.map((latencyMs) => (Number.isNaN(latencyMs) ? lostMs : latencyMs)),
    failed,
  };
}

function readRequests(table: Table, settings: LogSettings): LatencyLog {
  const { path } = table;
  const tool = recogniseTool(table);
  const terms = termsOf(table, tool, settings);
  const columns = terms.map(({ column }) => column);
  const unitOf = ({ name }: Column): string | undefined =>
    unitOfWord(settings.unit) ?? unitOfName(name) ?? tool?.unit;
  const [start, label] = [tool?.start, tool?.label].map((name) =>
    name === undefined ? undefined : table.find(name),
  );
  const status = readStatus(table, columns, settings, tool);
  const labels = new Set<string>();
  const latencyOf = latencyReader(table, terms, unitOf);
  const { filter, aboveMs } = settings;
  const isChosen = filterOf(table, label, filter);
  const isAnswer = (row: Row): boolean =>
    columns.every((column) => column.value(row) !== undefined) && !status.hasFailed(row);
  const reader: RowReader = {
    // Some tools write -1 for the time of a failure.
    latencyOf: (row) =>
      columns[0].text(row) === "-1" && status.hasFailed(row) ? Number.NaN : latencyOf(row),
    hasFailed: status.hasFailed,
    isWanted: aboveMs ? (row) => isChosen(row) && !(isAnswer(row) && latencyOf(row) < aboveMs) : isChosen,
    onRequest: (row) => label && labels.size < 2 && labels.add(label.text(row)),
  };

  const requests = new RequestList();
  const notes = tool?.metrics
    ? collectK6(table, tool, reader, requests)
    : collectRows(table, reader, requests, tool ? [] : [...columns, ...status.columns], start);
  if (requests.count === 0) {
    const wanted = [
      tool?.metrics && "http_req_duration",
      filter && `"${filter}"`,
      aboveMs && `${aboveMs} ms or more`,
    ].filter(Boolean);
    throw codedError(
      "invalid-log",
      `${path} holds no request${wanted.length > 0 ? ` with ${wanted.join(" and ")}` : ""}.`,
    );
  }
  const whole = requests.latenciesMs.subarray(0, requests.count);
  // A load tool and `tickgap time` write only requests.
  if (!tool && table.columns.map(({ name }) => name).join() !== OWN_HEADER) {
    if (filter === undefined) refuseMixedStages(table, [...columns, ...status.columns], latencyOf, isAnswer);
    if (aboveMs === undefined) refuseQueuedCalls(path, whole);
  }
  const sorted =
    tool?.sorted ?? (!requests.isDated && whole.length >= LEAST_SORTED_ROWS && isMonotone(whole));
  if (sorted && settings.skip)
    throw codedError(
      "invalid-log",
      `${path} is sorted by latency, so skip= cannot tell which requests came first.`,
    );

  const caveats = [
    ...notes,
    start &&
      !requests.isDated &&
      `the dates in ${start.name} do not begin with the year, so requests keep the file's order.`,
    // The labels are not quoted, since a URL may hold a secret.
    labels.size > 1 &&
      filter === undefined &&
      `it mixes requests with different URLs or labels (column ${label?.name}). Choose among them with filter=TEXT.`,
    status.columns.length === 0 &&
      settings.status !== "none" &&
      "nothing in it marks failed requests, so a quick failure counts as a quick " +
        `answer.${tool || settings.after ? "" : " Name a column with status=, or write status=none."}`,
    tool?.caveat && `${tool.name} ${tool.caveat}.`,
  ];
  const units = new Set(columns.map(unitOf));
  return {
    tool: tool?.name ?? null,
    column: terms
      .map(
        ({ column, sign, factor }, index) =>
          `${index === 0 ? "" : sign > 0 ? "+" : "-"}${factor === undefined ? "" : `${factor}*`}${column.name}`,
      )
      .join(""),
    ...(terms.length > 1 &&
      terms.every(({ sign }) => sign > 0) && {
        stages: terms.map(({ column, factor = 1 }) => ({ name: column.name, factor })),
      }),
    unit: (units.size === 1 && [...units][0]) || null,
    status: status.columns.map(({ name }) => name),
    ...arrange(table, requests, settings),
    sorted,
    warnings: [...table.warnings, ...caveats.flatMap((caveat) => (caveat ? `${path}: ${caveat}` : []))],
  };
}

/** Reads a load tool's log, or any table with a column of latencies. An unknown unit is asked for, never guessed. */
export function readLatencyLog(path: string, settings: LogSettings = {}): LatencyLog {
  if (settings.unit !== undefined && !unitOfWord(settings.unit))
    throw codedError("invalid-log", `${path}: unit= is s, ms, us or ns, but found "${settings.unit}".`);
  if ((settings.lostMs ?? 0) > MAX_LATENCY_MS)
    throw codedError("invalid-log", `${path}: lost= is a day at most.`);
  return withLog(readText(path), path, settings, (table) => readRequests(table, settings));
}
