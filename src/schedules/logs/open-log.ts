import { codedError, InputError } from "../../io/input-error.js";
import { withExactIntegers } from "../../io/json-lines.js";
import { parseDelimited } from "../../io/table/delimited.js";
import { tableOfRecords, tableText } from "../../io/table/read-table.js";
import { isRecord, numbered, parseRecords } from "../../io/table/records.js";
import { listNames, Table } from "../../io/table/table.js";
import { LATENCY_NAME } from "./latency-column.js";
import { recordsAt, suggestRecords } from "./nested-records.js";
import { refuseSummaryTable, refuseSummaryText } from "./summaries.js";
import { suggestAfter, tableAfter } from "./text-log.js";

/** Where in a file the requests are. */
export interface LayoutSettings {
  /** The column of latencies, by name or by number from 1, or `END-START` or `A+B`. */
  readonly column?: string;
  /** The path to records or numbers inside JSON. */
  readonly records?: string;
  /** The text that each latency follows, in lines of a log. */
  readonly after?: string;
  /** Which of a file's several benchmarks, from 1. */
  readonly run?: number;
}

const JMETER_ATTRIBUTES = {
  ts: "timeStamp",
  t: "elapsed",
  lb: "label",
  rc: "responseCode",
  s: "success",
  lt: "Latency",
};
const VEGETA_COLUMNS = [
  "timestamp",
  "code",
  "latency",
  "bytes_out",
  "bytes_in",
  "error",
  "body",
  "attack",
  "seq",
  "method",
  "url",
];
const XML_ESCAPES: Readonly<Record<string, string>> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function tableOf(path: string, counting: string, records: readonly unknown[]): Table {
  if (records.length === 0) throw codedError("invalid-log", `${path} holds no request.`);
  return tableOfRecords(numbered(records, counting), path);
}

function chooseRun<Run>(
  path: string,
  runs: readonly Run[],
  nameOf: (run: Run) => unknown,
  run?: number,
): Run {
  const chosen = runs[(run ?? (runs.length === 1 ? 1 : 0)) - 1];
  if (chosen !== undefined) return chosen;
  const names = listNames(
    runs.map((each, index) => `run=${index + 1} (${String(nameOf(each) ?? "unnamed").slice(0, 24)})`),
  );
  throw codedError(
    "invalid-log",
    `${path} holds ${runs.length === 1 ? "1 run" : `${runs.length} runs`}. Choose among ${names}.`,
  );
}

/** JMeter's XML. A sample inside another, such as a redirect, is part of its parent's time. */
function jmeterSamples(text: string): object[] {
  const samples: object[] = [];
  let depth = 0;
  for (const [, closing, attributes] of text.matchAll(/<(\/?)(?:httpSample|sample)\b([^<>]*)>/g)) {
    if (!closing && depth === 0) {
      const values = new Map(
        [...attributes.matchAll(/\s(\w+)="([^"]*)"/g)].map(([, key, value]) => [key, value]),
      );
      const cellOf = (key: string): string =>
        (values.get(key) ?? "").replace(/&(\w+);/g, (all, name) => XML_ESCAPES[name] ?? all);
      samples.push(
        Object.fromEntries(Object.entries(JMETER_ATTRIBUTES).map(([key, name]) => [name, cellOf(key)])),
      );
    }
    if (!attributes.endsWith("/")) depth += closing ? -1 : 1;
  }
  return samples;
}

function hyperfineRequests({ times, exit_codes: codes, measurements }: Record<string, unknown>): object[] {
  // Version 2 has an object for each timing, where version 1 has parallel arrays.
  if (Array.isArray(measurements)) {
    return measurements.filter(isRecord).map(({ time_wall_clock: time, exit_code: code }) => ({
      times: isRecord(time) && time.unit === "second" ? time.value : time,
      exit_codes: code ?? "signal",
    }));
  }
  // A command that a signal ended has the code null.
  return listOf(times).map((time, index) => ({
    times: time,
    exit_codes: codes ? (listOf(codes)[index] ?? "signal") : 0,
  }));
}

function vllmRequests(path: string, field: (name: string) => unknown[]): object[] {
  const [latencies, ttfts, itls, errors] = ["latencies", "ttfts", "itls", "errors"].map(field);
  if (latencies.length === 0 && (ttfts.length === 0 || itls.length !== ttfts.length)) {
    throw codedError(
      "invalid-log",
      `${path} has only vLLM's summary. Run the benchmark again with --save-detailed.`,
    );
  }
  return (latencies.length > 0 ? latencies : ttfts).map((first, index) => {
    const latency =
      latencies.length > 0 || typeof first !== "number"
        ? first
        : listOf(itls[index]).reduce<number>((total, gap) => total + Number(gap), first);
    // Not every failure leaves a message, but none has a time to its first token.
    const answered = (ttfts[index] ?? latency) !== 0;
    return { latencies: latency, ttfts: ttfts[index], errors: errors[index] || !answered ? "failed" : "" };
  });
}

/** One row for each request, from the tools that write a JSON document of arrays. */
function unpackDocument(table: Table, run?: number): Table | undefined {
  const { path } = table;
  const first = table.first();
  const exactly = (name: string) => table.columns.find((column) => column.name === name);
  const [entries, results] = ["log.entries", "results"].map((name) => first && exactly(name)?.value(first));
  if (Array.isArray(entries)) return tableOf(path, "entry", entries);
  const commands = listOf(results)
    .filter(isRecord)
    .filter(({ times, measurements }) => Array.isArray(times ?? measurements));
  if (commands.length > 0) {
    return tableOf(
      path,
      "timing",
      hyperfineRequests(chooseRun(path, commands, ({ command }) => command, run)),
    );
  }
  if (!exactly("ttfts") && !exactly("request_throughput")) return undefined;
  const row = chooseRun(
    path,
    table.map((each) => each),
    (each) => exactly("date")?.text(each),
    run,
  );
  return tableOf(
    path,
    "request",
    vllmRequests(path, (name) => listOf(exactly(name)?.value(row))),
  );
}

/** Names the columns of the tools that can write no header. */
function withKnownHeader(table: Table): Table {
  const cells = table.hasHeader ? [] : (table.first()?.cells.map(String) ?? []);
  const success = cells.findIndex((cell) => /^(true|false)$/i.test(cell));
  let names: string[] = [];
  if (cells.length >= 9 && /^\d{19},\d{1,3},\d+$/.test(cells.slice(0, 3).join())) {
    names = VEGETA_COLUMNS;
  } else if (
    success >= 4 &&
    /^(\d{13}|\d+[/-]\d+[/-]\d+[ T][\d:.]+\S*),\d+$/.test(cells.slice(0, 2).join())
  ) {
    names = Object.assign(["timeStamp", "elapsed", "label"], { [success]: "success" });
  }
  if (names.length === 0) return table;
  return new Table(table.path, {
    ...table.grid,
    names: cells.map((_, index) => names[index] ?? String(index + 1)),
  });
}

/** A table of requests, where the file is a tool's document or lacks a tool's header. */
function requestsIn(file: Table, run?: number): Table {
  refuseSummaryTable(file);
  const unpacked = unpackDocument(file, run);
  if (!unpacked && run !== undefined)
    throw codedError("invalid-log", `${file.path}: run= is only for logs of hyperfine and vLLM.`);
  unpacked?.warnings.push(...file.warnings);
  return unpacked ?? withKnownHeader(file);
}

function withAdvice<Value>(advise: () => string | undefined, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const advice = error instanceof InputError && advise();
    throw advice ? codedError("invalid-log", `${error.message} ${advice}`) : error;
  }
}

/** Reads a log as a table, whatever its form. A refusal then says which setting a file of that form may need. */
export function withLog<Value>(
  source: string,
  path: string,
  settings: LayoutSettings,
  read: (table: Table) => Value,
): Value {
  const { column, records: inside, after, run } = settings;
  refuseSummaryText(source, path);
  if (after !== undefined && (column ?? inside ?? run) !== undefined)
    throw codedError(
      "invalid-log",
      `${path}: after= reads lines of text, and does not go with column=, records= or run=.`,
    );
  const { text, json } = tableText(source);
  if (after !== undefined) return read(tableAfter(text, after, path));
  if (json === undefined && inside !== undefined)
    throw codedError("invalid-log", `${path}: records= is for JSON, and this is none.`);
  if (/^\s*(<\?xml|<testResults)/.test(text))
    return read(requestsIn(tableOf(path, "sample", jmeterSamples(text)), run));
  if (json === undefined) {
    return withAdvice(
      () => (column === undefined ? suggestAfter(text) : undefined),
      () => read(requestsIn(new Table(path, parseDelimited(text, path, LATENCY_NAME)), run)),
    );
  }

  const records = parseRecords(column?.includes("-") ? withExactIntegers(json) : json, path);
  if (inside !== undefined)
    return read(requestsIn(tableOfRecords(recordsAt(records, inside, path), path), run));
  const file = tableOfRecords(records, path);
  const table = requestsIn(file, run);
  if (table !== file) return read(table);
  return withAdvice(
    () => suggestRecords(records),
    () => {
      // A key such as "duration" beside the list would otherwise pass for a log of one request.
      if (!file.first(({ line }) => line > 1) && suggestRecords(records))
        throw codedError(
          "invalid-log",
          `${path} is one JSON record, where a log needs one for each request.`,
        );
      return read(file);
    },
  );
}
