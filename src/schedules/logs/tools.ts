import { foldName, type Table } from "../../io/table/table.js";

/** Where a load tool's log keeps each fact about a request. */
export interface Tool {
  readonly name: string;
  /** Columns that only this tool's logs have together. */
  readonly signature: readonly string[];
  readonly caseSensitive?: boolean;
  readonly latency: string;
  readonly unit: string;
  /** The first of these that is filled says whether the request failed. */
  readonly status?: readonly string[];
  /** When the request began, where rows may be in another order. */
  readonly start?: string;
  /** What was requested. */
  readonly label?: string;
  /** For k6, whose rows are metrics: the columns of their names and values, and how those of their tags begin. */
  readonly metrics?: { readonly name: string; readonly value: string; readonly tags: string };
  /** Its rows are sorted by latency. */
  readonly sorted?: boolean;
  readonly caveat?: string;
}

const NO_DROPPED_ROWS = "writes no row for a request that got no reply, so the log may hide failures";

const JMETER = {
  name: "JMeter",
  latency: "elapsed",
  unit: "ms",
  status: ["success", "responseCode"],
  start: "timeStamp",
  label: "label",
};

const TOOLS: readonly Tool[] = [
  {
    name: "hey",
    signature: ["response-time", "DNS+dialup"],
    latency: "response-time",
    unit: "s",
    status: ["status-code"],
    start: "offset",
    caveat: NO_DROPPED_ROWS,
  },
  {
    name: "oha",
    signature: ["request-duration", "DNS+dialup"],
    latency: "request-duration",
    unit: "s",
    status: ["status"],
    start: "request-start",
    caveat: NO_DROPPED_ROWS,
  },
  { name: "ab", signature: ["ctime", "dtime", "ttime"], latency: "ttime", unit: "ms", sorted: true },
  {
    name: "k6",
    signature: ["metric_name", "metric_value"],
    latency: "metric_value",
    unit: "ms",
    status: ["expected_response", "status"],
    label: "name",
    metrics: { name: "metric_name", value: "metric_value", tags: "" },
  },
  {
    name: "k6",
    signature: ["metric", "type", "data.value"],
    latency: "data.value",
    unit: "ms",
    status: ["data.tags.expected_response", "data.tags.status"],
    label: "data.tags.name",
    metrics: { name: "metric", value: "data.value", tags: "data.tags." },
  },
  // Its columns can be switched off, and people's own logs have an "elapsed" in seconds.
  ...["timeStamp", "responseCode", "threadName"].map((name) => ({
    ...JMETER,
    signature: ["elapsed", name],
    caseSensitive: true,
  })),
  { ...JMETER, signature: ["elapsed", "timeStamp", "label", "responseCode"] },
  {
    name: "vegeta",
    signature: ["attack", "seq", "latency", "bytes_in"],
    latency: "latency",
    unit: "ns",
    start: "timestamp",
    label: "url",
  },
  { name: "curl", signature: ["time_total"], latency: "time_total", unit: "s", label: "url_effective" },
  {
    name: "HAR",
    signature: ["startedDateTime", "time"],
    latency: "time",
    unit: "ms",
    status: ["response.status"],
    start: "startedDateTime",
    label: "request.url",
  },
  {
    name: "hyperfine",
    signature: ["times", "exit_codes"],
    latency: "times",
    unit: "s",
    status: ["exit_codes"],
  },
  {
    name: "vLLM",
    signature: ["latencies", "ttfts", "errors"],
    latency: "latencies",
    unit: "s",
    status: ["errors"],
  },
];

/** The tool that wrote a log, if we know it. */
export function recogniseTool(table: Table): Tool | undefined {
  return TOOLS.find(({ signature, caseSensitive }) => {
    const fold = caseSensitive ? String : foldName;
    return signature.every((name) => table.columns.some((column) => fold(column.name) === fold(name)));
  });
}
