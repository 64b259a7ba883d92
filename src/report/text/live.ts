import type { LiveFindings } from "../../study/live.js";
import { formatOf } from "../findings.js";
import { fixed, grouped, percent, plural } from "../numbers.js";
import { renderFidelity } from "./fidelity.js";
import { blocks, paragraph, table } from "./layout.js";
import { renderSplit } from "./split.js";

function renderClock({ arms, engine, runs, lanes, calibration }: LiveFindings): string {
  const imposed = arms.some(({ adherence }) => adherence !== null);
  const rows = arms.map(({ name, calls, failedCalls, skippedShare, latencyMs, adherence }) => [
    name,
    grouped(calls),
    grouped(failedCalls),
    percent(skippedShare),
    ...Object.values(latencyMs).map((value) => fixed(value, 2)),
    adherence === null ? "" : percent(adherence, 2),
  ]);
  const heading = ["Arm", "Calls", "Failed", "Skipped", "p50 ms", "p90 ms", "p99 ms", "max ms"];
  const shares = (values: readonly number[]): string => values.map((share) => percent(share)).join(", ");
  return [
    `On the clock: ${engine}, ${plural(runs, "run")}, ${plural(lanes, "lane")}`,
    table([[...heading, imposed ? "Schedule met" : ""], ...rows]),
    ...(calibration
      ? [
          `  Calibration ${calibration.passed ? "passed" : "failed"}: solo episodes skipped ${shares(calibration.solo)}, and lanes ${shares(calibration.lanes)}.`,
        ]
      : []),
  ].join("\n");
}

function renderChecks(label: string, schedule: string, result: LiveFindings): string {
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
    : [["quality at equal skipping", "not estimable: skipping never varied"]];
  const ratios = skipMatch.map(({ run, teacher, policy, ratio, flagged }) => [
    `skip ratio S / D, run ${run}`,
    `${percent(teacher)} / ${percent(policy)}${ratio === null ? "" : ` = ${fixed(ratio, 2)}`}${flagged ? ", flagged" : ""}`,
  ]);
  return `Checks of ${label}\n${table([...overRuns, ...regression, ...ratios], 2)}`;
}

export function renderLive(result: LiveFindings): string {
  const files = result.arms.map(({ file }) => file);
  return blocks(
    renderSplit(result),
    renderClock(result),
    ...result.splits.flatMap(({ schedule, policies }) =>
      Object.keys(policies).map((label) => renderChecks(label, schedule, result)),
    ),
    renderFidelity(result.fidelity),
    paragraph(
      `Recorded in ${files.join(", ")}. A remedy needs the policy with no waiting too, which split can play: give it --schedule recorded:${files.at(-1)}.`,
    ),
  );
}
