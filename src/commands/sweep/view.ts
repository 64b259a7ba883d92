import { describeLag, describeSlowSpeedUp, describeUnseen, mayMatter } from "../../report/caveats.js";
import { axisLabel, BLUE, marginRule, seriesColour, TIME } from "../../report/charts.js";
import {
  grouped,
  millisecondsDown,
  millisecondsUp,
  percent,
  plural,
  runFacts,
} from "../../report/numbers.js";
import {
  asDetails,
  type Block,
  type Cells,
  type Finding,
  type PlotBlock,
  present,
  table,
  type View,
} from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import { nextRun } from "../next.js";
import { describeRequirements } from "../requirements.js";
import { components, lossAxis } from "../split/plots.js";
import { featuredSplit } from "../split/split.js";
import { describeMatchups, splitSections } from "../split/view.js";
import { claimsEnough, FIX_TERMS, formatOf, nameRemedy } from "../split/words.js";
import type { Budget, SpeedUp } from "./budget.js";
import type { HorizonScan } from "./horizons.js";
import type { SweepResult } from "./sweep.js";

/** `isSafe` is unset where even no waiting may cost more than the margin, so that no latency can be called harmless. */
function describeBudget(label: string, budget: Budget, analysis: SplitAnalysis, isSafe: boolean): string {
  const { latencyMs, ticks, tooSlowFromMs, end, scan } = budget;
  const last = scan.at(-1);
  if (latencyMs === null || ticks === null || !last)
    return `${label} has no latency budget yet. Give a --margin, the largest loss that you accept, and at least 5 seeds.`;
  const within = `${label} ${isSafe ? "loses less than the margin" : "stays within the margin of its zero-latency score"} at latencies up to ${millisecondsDown(latencyMs)} (${plural(ticks, "tick")})`;
  if (end === "beyond-range") return `${within}, the longest latency that was tried.`;
  if (tooSlowFromMs === null) {
    return (
      `${within}. Longer latencies are inconclusive: none up to ${millisecondsDown(last.latencyMs)} costs significantly more ` +
      "than the margin, so more seeds may raise this budget."
    );
  }
  const between =
    last.ticks > ticks + 1 ? " The latencies between are inconclusive, and need more seeds." : "";
  const cost = formatOf(analysis).difference(last.speedGain);
  return `${within}. From ${millisecondsUp(tooSlowFromMs)}, where every answer takes ${plural(last.ticks, "tick")}, it loses significantly more than the margin: ${cost}.${between}`;
}

/** A policy's budget as the speed-up that a log needs. */
function describeSpeedUp(
  label: string,
  { schedule, speedUp, tooSlowAt, end, scan }: SpeedUp,
  analysis: SplitAnalysis,
  isSafe: boolean,
): string {
  const last = scan.at(-1);
  const opening = `On ${schedule}, ${label}`;
  if (end === "undecided" || !last)
    return `${opening} has no target speed-up yet. Give a --margin, and at least 5 seeds.`;
  const cost = formatOf(analysis).difference(last.speedGain);
  const within = isSafe ? "within the margin" : "within the margin of its zero-latency score";
  if (speedUp === 1)
    return `${opening} ${isSafe ? "needs no speed-up" : `is ${within}`}: latency costs it ${cost}.`;
  const safe =
    speedUp === null
      ? `is not shown to be ${within} at any speed-up that was tried`
      : `is ${within} with a server ${grouped(speedUp)} times as fast`;
  if (tooSlowAt === null)
    return `${opening} ${safe}. This run cannot show whether it needs a speed-up: today, latency costs ${cost}.`;
  const slow = tooSlowAt === 1 ? "Today" : `At ${grouped(tooSlowAt)} times as fast`;
  return `${opening} ${safe}. ${slow}, latency costs significantly more than the margin: ${cost}.`;
}

function describeBudgets(label: string, result: SweepResult): Finding {
  const budget = result.budgets[label];
  const loopLag = result.splits.find(({ policies }) => Object.hasOwn(policies, label))?.policies[label]
    .loopLag;
  const isLagging = budget.end !== "undecided" && mayMatter(loopLag, result.definition.margin);
  return present(
    describeBudget(label, budget, result, !isLagging),
    ...(isLagging ? describeLag(label, loopLag, formatOf(result), result) : []),
    ...budget.speedUps.flatMap((speedUp) => [
      describeSpeedUp(label, speedUp, result, !isLagging),
      speedUp.slowLog && describeSlowSpeedUp(speedUp.slowLog, speedUp.speedUp !== null),
    ]),
  );
}

/** One policy's figures on each schedule, under two header rows. */
function sweepCells(label: string, result: SweepResult): Cells {
  const format = formatOf(result);
  const isCompared = result.baseline !== undefined && result.baseline !== label;
  const chunks = result.chunks?.filter(({ arm }) => arm === label) ?? [];
  const rows = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map(({ schedule, skippedShare, policies }) => {
      const starvedShare = chunks.find((each) => each.schedule === schedule)?.starvedShare;
      const { scores, quality, speedGain, speedUpLeaves, retrainLeaves, improvement, verdict } =
        policies[label];
      const figures = [scores.onSchedule, speedGain, speedUpLeaves, quality, retrainLeaves].map((interval) =>
        format.plain(interval),
      );
      const comparison = isCompared ? [format.plain(improvement), verdict ?? ""] : [];
      return [
        schedule,
        nameRemedy(policies[label], result.definition.margin),
        percent(starvedShare ?? skippedShare),
        ...figures,
        ...comparison,
      ];
    });
  const words = [
    label,
    "Fix",
    chunks.length > 0 ? "Queue empty" : "Skipped",
    "Score",
    "Speed up:",
    "remaining",
    "Retrain:",
    "remaining",
  ];
  if (isCompared) words.push(`Gain over ${result.baseline}`, "Verdict");
  return [words, ["", "", "", "", "gain", "loss", "gain", "loss"], ...rows];
}

function briefCells(label: string, result: SweepResult): Cells {
  const format = formatOf(result);
  const rows = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map(({ schedule, policies: { [label]: policy } }) => [
      schedule,
      format.plain(policy.scores.onSchedule && { ...policy.scores.onSchedule, low: null }),
      format.plain(policy.speedGain),
      nameRemedy(policy, result.definition.margin),
    ]);
  return [[label, axisLabel(result.metric, format.scoreUnit), "Lost to latency", "Fix"], ...rows];
}

function budgetFigure(result: SweepResult): PlotBlock | false {
  const budgets = Object.entries(result.budgets).flatMap(([label, { latencyMs, scan }], index) =>
    latencyMs === null ? [] : [{ label, latencyMs, scan, colour: seriesColour(index) }],
  );
  const latencies = [...new Set(budgets.map(({ latencyMs }) => latencyMs))];
  const noWaiting = [0, result.timing.tickMs].map((x) => ({ x, estimate: 0 }));
  return (
    budgets.length > 0 && {
      name: "budget",
      title: "What a fixed latency costs",
      caption:
        "A latency of up to one tick counts as zero, and longer ones round up to whole ticks. The scan " +
        "stops when the whole 95% interval is past the margin. Vertical dashes mark each " +
        "policy's budget, the longest latency whose whole interval is within the margin.",
      chart: {
        series: budgets.map(({ label, latencyMs, scan, colour }) => ({
          label: `${label}: a budget of ${millisecondsDown(latencyMs)}`,
          colour,
          stepped: true,
          runs: [[...noWaiting, ...scan.map((step) => ({ x: step.latencyMs, ...step.speedGain }))]],
        })),
        xAxis: "latency (ms)",
        yAxis: lossAxis(result),
        xRules: latencies.map((at) => ({ at, label: latencies.length === 1 ? "budget" : undefined })),
        yRules: marginRule(result),
      },
    }
  );
}

function speedUpFigure(label: string, { schedule, scan }: SpeedUp, result: SweepResult): PlotBlock | false {
  const rows = scan.map(({ speedUp, speedGain }) => ({
    label: speedUp === 1 ? "today" : `${grouped(speedUp)} times as fast`,
    interval: speedGain,
    colour: TIME,
    note: formatOf(result).plain(speedGain),
  }));
  return (
    rows.length > 1 && {
      name: "speed-up",
      title: `What latency would cost ${label} with a faster ${schedule}`,
      chart: { rows, axis: lossAxis(result), rules: marginRule(result) },
    }
  );
}

function horizonBlocks({ policy, schedule, setting, points }: HorizonScan, result: SweepResult): Block[] {
  const format = formatOf(result);
  const title = `${policy} on ${schedule}, by ${setting}=`;
  const runs = [points.map(({ horizon, score }) => ({ x: horizon, ...score }))];
  const rows = points.map(({ horizon, score, gain, starvedShare }) => [
    String(horizon),
    format.score(score),
    format.difference(gain),
    starvedShare === null ? "–" : percent(starvedShare),
  ]);
  const [best] = points
    .filter(({ gain }) => (gain.low ?? 0) > 0)
    .sort((one, other) => (other.gain.estimate ?? 0) - (one.gain.estimate ?? 0));
  return [
    {
      name: "horizon",
      title,
      chart: {
        series: [{ label: policy, colour: BLUE, runs }],
        xAxis: `${setting}= (ticks)`,
        yAxis: result.metric,
        fromZero: false,
      },
    },
    table([[`${setting}=`, "Score", "Gain over today", "Queue empty"], ...rows], {
      caption: title,
      textColumns: 0,
    }),
    best
      ? `Of these, ${setting}=${best.horizon} gains most: ${format.difference(best.gain)}.`
      : `None of these is significantly better than today's ${setting}=.`,
  ];
}

export function sweepView(result: SweepResult, context?: RunContext): View {
  const budgets = Object.entries(result.budgets);
  const sentences = budgets.map(([label]) => describeBudgets(label, result));
  const isAnySafe =
    result.splits.some(({ policies }) => Object.values(policies).some(claimsEnough)) ||
    budgets.some(([, { ticks }]) => (ticks ?? 0) > 1);
  return {
    facts: runFacts(result),
    terms: result.splits.some(({ teacher }) => teacher.onSchedule) ? FIX_TERMS : [],
    schedules: result.splits.slice(-2).map(({ schedule }) => schedule),
    summary: [
      ...budgets.map(([label]) => table(briefCells(label, result), { lastIsText: true })),
      ...(result.horizons ?? []).flatMap((scan) => horizonBlocks(scan, result).slice(1)),
    ],
    next: nextRun("cure", result.plan, { schedule: featuredSplit(result.splits).schedule }, context),
    sections: [
      {
        title: "The latency budget",
        blocks: [
          budgetFigure(result),
          ...budgets.flatMap(([label, { speedUps }]) =>
            speedUps.map((each) => speedUpFigure(label, each, result)),
          ),
        ],
      },
      {
        title: "Across schedules",
        blocks: [
          components(result),
          ...budgets.map(([label]) => table(sweepCells(label, result), { headRows: 2, textColumns: 2 })),
          ...describeMatchups(result),
        ],
      },
      {
        title: "The client's horizon",
        blocks: result.horizons?.flatMap((scan) => horizonBlocks(scan, result)),
      },
      ...asDetails(splitSections({ ...result, matchups: [] })),
    ],
    findings: [
      ...describeRequirements(result, formatOf(result)),
      ...sentences,
      ...present(isAnySafe && describeUnseen(result)).map((sentence) => [sentence]),
    ],
  };
}
