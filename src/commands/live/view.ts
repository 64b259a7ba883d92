import { join } from "node:path";
import { fixed, grouped, MetricFormat, percent, plural, runFacts } from "../../report/numbers.js";
import { type Cells, type Finding, present, table, type View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { folderForFiles } from "../../run/context.js";
import { cureOptions } from "../cure/options.js";
import { fidelityView } from "../fidelity/view.js";
import { splitFacts, splitFindings, splitSections, splitSummary } from "../split/view.js";
import { formatOf } from "../split/words.js";
import type { Calibration } from "./lanes.js";
import type { LiveFindings, LiveResult } from "./result.js";
import { CONTROLLER_ENGINE } from "./result.js";

function describeCalibration({ passed, solo, lanes }: Calibration): string {
  const shares = (values: readonly number[]): string => values.map((share) => percent(share)).join(", ");
  return `The calibration ${passed ? "passed" : "failed"}: solo episodes skipped ${shares(solo)} of their ticks, and lanes ${shares(lanes)}.`;
}

/** A header row, and a row for each arm. */
function clockTable({ arms }: LiveFindings): Cells {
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
function checksTable(label: string, schedule: string, result: LiveFindings): Cells {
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

function predictionFindings({ predictions = {}, definition }: LiveFindings): Finding[] {
  const format = new MetricFormat(
    definition,
    Object.values(predictions).flatMap(({ live, predicted }) => [live, predicted]),
  );
  return Object.entries(predictions).map(([label, { live, predicted, difference, held, cause }]) => {
    const verdict =
      held === null
        ? "There are too few seeds to check the prediction"
        : `The prediction ${held ? "held" : "did not hold"}`;
    return present(
      `${verdict}: ${label} scored ${format.score(live)} on the wall clock, and the emulator predicts ${format.score(predicted)} from the same latencies.`,
      difference.estimate !== 0 && `The difference is ${format.difference(difference)}.`,
      cause,
    );
  });
}

function nextStep({ plan, arms }: LiveResult, context?: RunContext): View["next"] {
  const schedule = `recorded:${join(folderForFiles(context ?? {}), arms[arms.length - 1].file)}`;
  return {
    words: `Next, find the cheapest cure for the recorded timing${context ? "" : ", giving the path of the recording beside this page"}`,
    command: withPython(commandLine("cure", cureOptions, { ...plan.options, schedule }), context),
  };
}

function controlledView(result: LiveResult, context?: RunContext): View {
  const gate = fidelityView(result.fidelity);
  const rows = result.arms.map(({ name, calls, failedCalls, latencyMs, loop }) => [
    name,
    grouped(calls),
    grouped(failedCalls),
    ...[latencyMs.p50, latencyMs.p99].map((value) => fixed(value, 2)),
    ...[loop?.waitedShare, loop?.lateShare].map((share) => percent(share ?? null)),
  ]);
  const clock = table([
    ["Policy", "Calls", "Failed", "Median ms", "p99 ms", "Ticks waiting", "Ticks late"],
    ...rows,
  ]);
  return {
    facts: [...runFacts(result), `The recordings are ${result.arms.map(({ file }) => file).join(", ")}.`],
    summary: [clock],
    sections: [{ title: "The controller on the wall clock", blocks: [clock] }, ...gate.sections],
    findings: [...predictionFindings(result), ...gate.findings],
    next: nextStep(result, context),
  };
}

export function liveView(result: LiveResult, context?: RunContext): View {
  if (result.engine === CONTROLLER_ENGINE) return controlledView(result, context);
  const { engine, runs, lanes, calibration, splits, arms } = result;
  const [losses, ...others] = splitSections(result);
  const gate = fidelityView(result.fidelity);
  const clock = [
    table(clockTable(result), {
      caption: `On the clock: ${engine}, ${plural(runs, "run")}, ${plural(lanes, "lane")}`,
    }),
    calibration !== null && describeCalibration(calibration),
    ...splits.flatMap(({ schedule, policies }) =>
      Object.keys(policies).map((label) => table(checksTable(label, schedule, result), { textColumns: 2 })),
    ),
    `The recordings are ${arms.map(({ file }) => file).join(", ")}. A verdict also needs the policy's zero-latency score, which ` +
      "split plays: give it one of them as --schedule recorded:FILE.",
  ];
  return {
    facts: [
      ...splitFacts(result),
      "Play on the wall clock does not repeat exactly: another run gives other figures.",
    ],
    summary: [...splitSummary(result), clock[0]],
    next: nextStep(result, context),
    sections: [losses, { title: "Checks of the timing", blocks: clock }, ...gate.sections, ...others],
    findings: [...splitFindings(result), ...predictionFindings(result), ...gate.findings],
  };
}
