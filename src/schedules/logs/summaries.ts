// Files and columns that sum up requests. Replayed as requests, they would hide every slow one.
import { codedError } from "../../io/input-error.js";
import { foldName, type Table } from "../../io/table/table.js";

const LOCUST =
  "Write a row for each from a listener on Locust's request event, which is given response_time in ms.";
const VEGETA = "Run vegeta encode --to csv on the attack's results.";

const TABLES: readonly (readonly [what: string, signature: readonly string[], advice: string])[] = [
  ["Locust's statistics", ["Request Count", "Failure Count"], LOCUST],
  ["Locust's history", ["User Count", "Requests/s"], LOCUST],
  [
    "perf_analyzer's report",
    ["Inferences/Second"],
    "Run it with --profile-export-file, which keeps each request's timestamps, and save a row for each.",
  ],
  ["vegeta's report", ["latencies.mean", "latencies.50th"], VEGETA],
];

const TEXTS: readonly (readonly [what: string, pattern: RegExp, advice: string])[] = [
  ["vegeta's report", /^Latencies\s+\[(min, )?mean/m, VEGETA],
  [
    "the output of ros2 topic",
    /^\s*average (delay|rate): /m,
    "In a subscriber, log the time of receipt less each message's header.stamp.",
  ],
];
const SAMPLE_LENGTH = 4096;

const SUMMARY_WORD =
  /(?<![a-z\d])(avg|averages?|mean|median|med|max|percentiles?|quantiles?|pctl?|[pq] ?(25|50|75|9\d+)|\d+(th\b| ?%))(?![a-z])/i;

function refuse(path: string, what: string, advice: string): never {
  throw codedError(
    "invalid-log",
    `${path} is ${what}: a summary, where a log needs one row for each request. ${advice}`,
  );
}

export function refuseSummaryText(text: string, path: string): void {
  const found = TEXTS.find(([, pattern]) => pattern.test(text.slice(0, SAMPLE_LENGTH)));
  if (found) refuse(path, found[0], found[2]);
}

export function refuseSummaryTable({ path, columns }: Table): void {
  const names = new Set(columns.map(({ name }) => foldName(name)));
  const found = TABLES.find(([, signature]) => signature.every((name) => names.has(foldName(name))));
  if (found) refuse(path, found[0], found[2]);
}

/** Whether a name such as `avg_latency_ms`, `latencyP99` or `95%` says that its values each stand for many requests. */
export function isSummaryName(name: string): boolean {
  return SUMMARY_WORD.test(name.replace(/(?<=[a-z\d])(?=[A-Z])/g, " ").replaceAll("_", " "));
}

export function refuseSummaryName(name: string, path: string): void {
  if (!isSummaryName(name)) return;
  throw codedError(
    "invalid-log",
    `${path}: "${name}" is by its name a summary of many requests, which hides the slow ones. Log one row for each ` +
      "request, or rename it if that is what it holds.",
  );
}
