import {
  axisLabel,
  type ChartRow,
  GREY,
  INK,
  marginRule,
  type Point,
  QUALITY,
  seriesColour,
  TIME,
} from "../../report/charts.js";
import { grouped, plural } from "../../report/numbers.js";
import type { PlotBlock } from "../../report/view.js";
import { type GamePair, pairGames } from "../../stats/game-scores.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, groupBy, NO_WAITING, TEACHER } from "../../stats/rows.js";
import type { ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import { unlessNothing } from "./tables.js";
import { formatOf, nameFix } from "./words.js";

/** Policies in one waterfall. The tables hold them all. */
const MAX_DRAWN_POLICIES = 8;

function scoreAxis(result: SplitAnalysis): string {
  return `${axisLabel(result.metric, formatOf(result).scoreUnit)}${result.definition.better === "lower" ? ", lower is better" : ""}`;
}

export function lossAxis(result: SplitAnalysis): string {
  return axisLabel(`loss in ${result.metric}`, formatOf(result).differenceUnit);
}

type Level = Interval | null;

/** From the paused teacher down to each policy. Without a teacher, each policy starts from its own paused score. */
export function waterfall(split: ScheduleSplit, result: SplitAnalysis): PlotBlock | false {
  const format = formatOf(result);
  const level = (label: string, score: Level): ChartRow[] =>
    score ? [{ label, interval: score, note: format.score(score) }] : [];
  const step = (cause: string, loss: Level, colour: string, ...ends: [Level, Level]): ChartRow[] => {
    const [from = null, to = null] = ends.map((end) => end?.estimate);
    if (from === null || to === null) return [];
    const isGain = format.isGain(loss?.estimate);
    return [
      {
        label: `${cause}${isGain ? " (a gain)" : ""}`,
        note: format.difference(loss),
        bars: [{ from, to, colour }],
      },
    ];
  };
  const clocks = (
    who: string,
    { paused, noWaiting, onSchedule }: ScheduleSplit["teacher"],
    loopLag: Level,
    late: Level,
  ): ChartRow[] => [
    ...(unlessNothing(loopLag)
      ? [
          ...level(`${who}, paused`, paused),
          ...step(`${who}'s loss to the loop's lag`, loopLag, GREY, paused, noWaiting),
        ]
      : []),
    ...level(`${who}, zero latency`, noWaiting),
    ...step(`${who}'s loss to latency`, late, TIME, noWaiting, onSchedule),
    ...level(`${who}, with latency`, onSchedule),
  ];
  const policies = Object.entries(split.policies).slice(0, MAX_DRAWN_POLICIES);
  const { teacher } = split;
  const rows = teacher.onSchedule
    ? [
        ...clocks("Teacher", teacher, split.loopLag, split.time),
        ...policies.flatMap(([label, { quality, scores }]) => [
          ...step(`${label} behind the teacher`, quality, QUALITY, teacher.onSchedule, scores.onSchedule),
          ...level(`${label}, with latency`, scores.onSchedule),
        ]),
      ]
    : policies.flatMap(([label, { scores, loopLag, speedGain }]) =>
        clocks(label, scores, loopLag, speedGain),
      );
  const subject = policies.length === 1 ? policies[0][0] : "each policy";
  return (
    rows.length > 1 && {
      name: "waterfall",
      title: teacher.onSchedule
        ? `From the ${unlessNothing(split.loopLag) ? "paused " : ""}teacher to ${subject}, on ${split.schedule}`
        : `What latency costs ${subject}, on ${split.schedule}`,
      caption:
        "Dots are scores with their 95% intervals, and each bar is the step between two. A step's " +
        "interval is paired by seed, so it can be narrower than those of its ends.",
      chart: { rows, axis: scoreAxis(result), fromZero: false, threaded: true },
    }
  );
}

/** Every contrast on one axis, as in the paper's Figure 4. */
export function forest(split: ScheduleSplit, result: SplitAnalysis): PlotBlock | false {
  const format = formatOf(result);
  const row = (label: string, interval: Level | undefined, colour: string): ChartRow[] =>
    interval ? [{ label, interval, colour, note: format.plain(interval) }] : [];
  const group = (label: string, ...rows: ChartRow[][]): ChartRow[] =>
    rows.flat().length > 0 ? [{ label }, ...rows.flat()] : [];
  const rows = [
    ...group("Teacher", row("its loss to latency", split.time, TIME)),
    ...Object.entries(split.policies).flatMap(([label, policy]) =>
      group(
        label,
        row("total loss", policy.gap, INK),
        row(`${nameFix("retrain", policy)}: gain`, policy.quality, QUALITY),
        row(`${nameFix("retrain", policy)}: remaining loss`, policy.retrainLeaves, TIME),
        row("speed up: gain", policy.speedGain, TIME),
        row("speed up: remaining loss", policy.speedUpLeaves, QUALITY),
        row(`improvement over ${result.baseline}`, policy.improvement, GREY),
      ),
    ),
  ];
  return (
    rows.length > 0 && {
      name: "contrasts",
      title: `Gain and remaining loss of each fix, on ${split.schedule}`,
      caption:
        "Paired differences with 95% intervals. Orange is the cost of latency, and blue the cost of worse decisions. " +
        "A fix is enough when the whole interval of its remaining loss is under the margin.",
      chart: { rows, axis: lossAxis(result), rules: marginRule(result) },
    }
  );
}

function describePairs(pairs: readonly GamePair[], analysis: SplitAnalysis): string {
  const { definition, unit } = analysis;
  const games = unit === "game" ? analysis.games : analysis.seeds;
  const sign = definition.better === "higher" ? 1 : -1;
  const count = (wanted: number): string =>
    grouped(
      pairs.filter(({ reference, tested }) => Math.sign(sign * (tested - reference)) === wanted).length,
    );
  const rest =
    games > pairs.length
      ? ` The other ${plural(games - pairs.length, "episode")} had no score on one side.`
      : "";
  return `Of ${plural(pairs.length, "episode")}, the policy did worse in ${count(-1)}, the same in ${count(0)} and better in ${count(1)}.${rest}`;
}

/** A policy against the teacher in each game, or without a teacher against itself at zero latency. */
export function gamePairs(
  label: string,
  { schedule, teacher }: ScheduleSplit,
  result: SplitAnalysis,
  rows: readonly EpisodeRow[],
): PlotBlock | false {
  const [reference, name] = teacher.onSchedule
    ? [{ arm: TEACHER, schedule }, "the teacher"]
    : [{ arm: label, schedule: NO_WAITING }, "itself at zero latency"];
  const pairs = pairGames(rows, result.definition, result.unit, reference, { arm: label, schedule });
  const axis = scoreAxis(result);
  return (
    pairs.length > 0 && {
      name: "pairs",
      title: `${label} against ${name}, on ${schedule}`,
      caption:
        `${describePairs(pairs, result)} The two are equal on the dashed line, and a dot's ` +
        "area shows how many episodes it stands for.",
      chart: {
        pairs,
        xAxis: `${teacher.onSchedule ? TEACHER : "zero latency"}: ${axis}`,
        yAxis: `${label}: ${axis}`,
        colour: teacher.onSchedule ? QUALITY : TIME,
      },
    }
  );
}

/** Time and each policy's quality against the skipped share, as in the paper's Figure S12. */
export function components(result: SplitAnalysis): PlotBlock | false {
  const splits = result.splits.filter(({ skippedShare }) => skippedShare !== null);
  if (splits.length < 2) return false;
  splits.sort((one, other) => (one.skippedShare ?? 0) - (other.skippedShare ?? 0));
  // A line would mislead between, say, independent skips and bursts, so it joins names that differ in one number.
  const families = groupBy(splits, ({ schedule }) => schedule.replace(/[\d.]*\d/, ""));
  const runsOf = (intervalOf: (split: ScheduleSplit) => Interval | null | undefined): Point[][] =>
    [...families.values()].map((family) =>
      family.flatMap((split) => {
        const interval = intervalOf(split);
        return interval
          ? [{ x: 100 * (split.skippedShare ?? 0), hollow: family.length === 1, ...interval }]
          : [];
      }),
    );
  const labels = [...new Set(splits.flatMap(({ policies }) => Object.keys(policies)))];
  const part = splits.some(({ time }) => time) ? "quality" : "speedGain";
  const series = [
    { label: "the teacher's loss to latency", colour: TIME, runs: runsOf(({ time }) => time) },
    ...labels.map((label, index) => ({
      label: part === "quality" ? `${label} behind the teacher` : `${label}'s loss to latency`,
      colour: seriesColour(index),
      runs: runsOf(({ policies }) => policies[label]?.[part]),
    })),
  ].filter(({ runs }) => runs.flat().length > 0);
  const apart = [...families.values()]
    .filter((family) => family.length === 1)
    .map(([{ schedule }]) => schedule);
  return (
    series.length > 0 && {
      name: "components",
      title: "The loss as more ticks are skipped",
      caption:
        "Paired differences with 95% intervals. Lines join schedules of one " +
        `kind${apart.length > 0 ? `; hollow marks are, from the left, ${apart.join(", ")}` : ""}.`,
      chart: {
        series,
        dodged: true,
        xAxis: "ticks skipped (%)",
        yAxis: lossAxis(result),
        yRules: marginRule(result),
      },
    }
  );
}
