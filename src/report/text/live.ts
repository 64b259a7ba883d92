import type { Calibration } from "../../study/live/lanes.js";
import type { LiveFindings } from "../../study/live.js";
import { formatOf } from "../findings/split.js";
import { fixed, grouped, percent, plural } from "../numbers.js";
import { renderFidelity } from "./fidelity.js";
import { blocks, paragraph, table } from "./layout.js";
import { renderSplit } from "./split.js";

export function describeClock({ engine, runs, lanes }: LiveFindings): string {
  return `On the clock: ${engine}, ${plural(runs, "run")}, ${plural(lanes, "lane")}`;
}

export function describeCalibration({ passed, solo, lanes }: Calibration): string {
  const shares = (values: readonly number[]): string => values.map((share) => percent(share)).join(", ");
  return `The calibration ${passed ? "passed" : "failed"}: solo episodes skipped ${shares(solo)} of their ticks, and lanes ${shares(lanes)}.`;
}

/** A header row, and a row for each arm. */
export function clockTable({ arms }: LiveFindings): string[][] {
  const imposed = arms.some(({ adherence }) => adherence !== null);
  const heading = ["Arm", "Calls", "Failed", "Skipped", "p50 ms", "p90 ms", "p99 ms", "max ms"];
  const rows = arms.map(({ name, calls, failedCalls, skippedShare, latencyMs, adherence }) => [
    name,
    grouped(calls),
    grouped(failedCalls),
    percent(skippedShare),
    ...Object.values(latencyMs).map((value) => fixed(value, 2)),
    ...(imposed ? [adherence === null ? "–" : percent(adherence, 2)] : []),
  ]);
  return [[...heading, ...(imposed ? ["Schedule met"] : [])], ...rows];
}

/** A header row, and what the runs and the regression say of one policy. */
export function checksTable(label: string, schedule: string, result: LiveFindings): string[][] {
  const format = formatOf(result);
  const { skipMatch, ...figures } = result.overRuns[label];
  const adjusted = result.skipAdjusted[schedule];
  const overRuns = Object.entries(result.runs > 1 ? figures : {}).map(([name, interval]) => [
    `${name}, t interval over runs`,
    format.difference(interval),
  ]);
  const regression = adjusted
    ? [
        ["quality at equal skipping", format.difference(adjusted.quality[label])],
        ["cost of skipping 10% more ticks", format.difference(adjusted.perTenPoints)],
      ]
    : [["quality at equal skipping", "not estimable, as skipping did not vary"]];
  const ratios = skipMatch.map(({ run, teacher, policy, ratio, flagged }) => [
    `skip ratio S / D, run ${run}`,
    `${percent(teacher)} / ${percent(policy)}${ratio === null ? "" : ` = ${fixed(ratio, 2)}`}${flagged ? ", flagged" : ""}`,
  ]);
  return [["Check", label], ...overRuns, ...regression, ...ratios];
}

export function renderLive(result: LiveFindings): string {
  const files = result.arms.map(({ file }) => file);
  return blocks(
    renderSplit(result),
    `${describeClock(result)}\n${table(clockTable(result))}`,
    result.calibration !== null && paragraph(describeCalibration(result.calibration)),
    ...result.splits.flatMap(({ schedule, policies }) =>
      Object.keys(policies).map((label) => table(checksTable(label, schedule, result), 2)),
    ),
    renderFidelity(result.fidelity),
    paragraph(
      `The recordings are ${files.join(", ")}. A remedy needs the policy with no waiting too, which ` +
        "split plays: give it one of them as --schedule recorded:FILE.",
    ),
  );
}
