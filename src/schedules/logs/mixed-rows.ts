// Logs in which only some rows are requests. Replayed as they are, they would make a slow server look fast.

import { codedError } from "../../io/input-error.js";
import { type Column, listNames, type Row, type Table } from "../../io/table/table.js";

/** The start of a log shows its pattern. */
const SAMPLED_ROWS = 2000;
const STAGE_NAME =
  /stage|phase|step|span|event|operation|component|section|func|kind|type|^op$|^name$|^label$|^metric$/i;
const MOST_STAGES = 12;
const LEAST_ROUNDS = 3;
const STAGE_RATIO = 2;
/** Taking an action from a queue is quicker than this, and a refill is at least so many times slower. */
const [QUEUED_MS, REFILL_RATIO] = [3, 10];
/** An episode's end cuts a queue short, so not every refill comes after the same number of calls. */
const LEAST_REGULAR_SHARE = 0.5;

function quantileOf(values: readonly number[], share: number): number {
  return values.toSorted((one, other) => one - other)[Math.floor(share * (values.length - 1))];
}

const shortMs = (timeMs: number): string => `${Number(timeMs.toPrecision(2))} ms`;

/** Refuses a column of a few names whose latencies lie far apart, if it is named as stages are or goes round in turn. */
export function refuseMixedStages(
  table: Table,
  known: readonly Column[],
  latencyOf: (row: Row) => number,
  isAnswer: (row: Row) => boolean,
): void {
  const columns = table.columns.filter((column) => !known.includes(column));
  const rows: { readonly latencyMs: number; readonly cells: readonly string[] }[] = [];
  table.first((row) => {
    if (isAnswer(row))
      rows.push({ latencyMs: latencyOf(row), cells: columns.map((column) => column.text(row)) });
    return rows.length === SAMPLED_ROWS;
  });
  for (const [at, column] of columns.entries()) {
    const labels = rows.map(({ cells }) => cells[at]);
    const names = [...new Set(labels)];
    if (names.length < 2 || names.length > MOST_STAGES || rows.length < LEAST_ROUNDS * names.length) continue;
    const goesRound = labels.every((label, index) => label === names[index % names.length]);
    // Only words are quoted, since a URL may hold a secret.
    if (!names.every((name) => /^\p{L}[\p{L}\d_ .:/-]{0,39}$/u.test(name) && !name.includes("//"))) continue;
    if (!(goesRound || STAGE_NAME.test(column.name))) continue;
    const mediansMs = names.map((name) =>
      quantileOf(
        rows.flatMap(({ latencyMs }, index) => (labels[index] === name && latencyMs >= 0 ? latencyMs : [])),
        0.5,
      ),
    );
    const slowestMs = Math.max(...mediansMs);
    if (!(slowestMs >= STAGE_RATIO * Math.min(...mediansMs))) continue;
    const stages = listNames(names.map((name, index) => `${name} (${shortMs(mediansMs[index])})`));
    throw codedError(
      "invalid-log",
      `${table.path}: column ${column.name} mixes rows of ${stages}. Which are the requests? Choose with filter=, as in ` +
        `filter=${names[mediansMs.indexOf(slowestMs)]}. Stages that add up need a row with their total. If every row is a request, write filter=*.`,
    );
  }
}

/** Refuses a log that starts with a slow call, and has one every so many calls with next to nothing between them. */
export function refuseQueuedCalls(path: string, all: Float64Array): void {
  const latenciesMs = [...all.subarray(0, SAMPLED_ROWS)];
  const fastMs = quantileOf(latenciesMs, 0.25);
  if (!(fastMs < QUEUED_MS)) return;
  const leastSlowMs = Math.max(REFILL_RATIO * fastMs, QUEUED_MS);
  const slow = latenciesMs.flatMap((latencyMs, index) => (latencyMs >= leastSlowMs ? index : []));
  const gaps = slow.slice(1).map((index, at) => index - slow[at]);
  if (slow[0] !== 0 || slow.length < LEAST_ROUNDS) return;
  const usual = quantileOf(gaps, 0.75);
  if (usual < 2 || gaps.filter((gap) => gap === usual).length <= LEAST_REGULAR_SHARE * gaps.length) return;
  const slowMs = quantileOf(
    slow.map((index) => latenciesMs[index]),
    0.5,
  );
  throw codedError(
    "invalid-log",
    `${path}: one row in ${usual} takes about ${shortMs(slowMs)} and the others ${shortMs(fastMs)}, as when every select_action call is logged and ` +
      `most come from a queue. Which rows are the requests? Keep the slow ones with above=${Number(leastSlowMs.toPrecision(2))}ms, or all with above=0ms.`,
  );
}
