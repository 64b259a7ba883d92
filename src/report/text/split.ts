import type { Interval } from "../../stats/interval.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import type { SceneSummary } from "../../study/experiment/experiment.js";
import { remedyEffects } from "../findings/remedy.js";
import { describeFinding, describeSample, describeTiming, formatOf } from "../findings/split.js";
import { percent } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

/** A split from any source. Imported episodes come with no timing, and perhaps no scene. */
export type AnySplit = SplitAnalysis & {
  readonly scene: string | null;
  readonly timing?: SceneSummary["timing"];
  readonly pairedBy?: string;
};

type Line = readonly [
  words: string,
  symbol: string,
  valueOf: (policy: PolicySplit, split: ScheduleSplit) => Interval | null | undefined,
];

const SECTIONS: Readonly<Record<string, readonly Line[]>> = {
  Scores: [
    ["Teacher, no waiting", "T0", (_, { teacher }) => teacher.noWaiting],
    ["Teacher, waiting", "S", (_, { teacher }) => teacher.onSchedule],
    ["Policy, no waiting", "D0", ({ scores }) => scores.noWaiting],
    ["Policy, waiting", "D", ({ scores }) => scores.onSchedule],
  ],
  "Losses (negative is a gain)": [
    ["In all", "gap, T0 − D", ({ gap }) => gap],
    ["To lateness", "time, T0 − S", (_, { time }) => time],
    ["To worse decisions", "quality, S − D", ({ quality }) => quality],
    ["  by the sentence", "input", ({ input }) => input],
    ["  by the policy", "policy", ({ policy }) => policy],
    ["To its own lateness", "speedGain, D0 − D", ({ speedGain }) => speedGain],
    ["  beyond the teacher's", "interaction", ({ interaction }) => interaction],
    ["To a running world", "loopLag", ({ loopLag }) => loopLag],
  ],
  "Shortcuts would claim": [
    ["Paused", "", ({ scores }) => scores.paused],
    ["Tick-converted", "", ({ scores }) => scores.converted],
  ],
};

export function renderHeading(result: AnySplit): string {
  const { scene, metric, definition, timing } = result;
  const { scoreUnit, differenceUnit } = formatOf(result);
  const facts = [
    `${metric}${scoreUnit && ` in ${scoreUnit.trim()}`}`,
    definition.better === "lower" && "lower is better",
    definition.margin !== undefined && `margin ${definition.margin}${differenceUnit}`,
    describeSample(result),
  ];
  return [
    `${scene ? `${scene}: ` : ""}${facts.filter(Boolean).join(", ")}`,
    timing && describeTiming(timing),
    result.pairedBy && `episodes paired by ${result.pairedBy}`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** The heading of a schedule's figures. With no policy under test, it is the whole finding. */
export function scheduleHeading(split: ScheduleSplit, result: AnySplit): string {
  if (Object.keys(split.policies).length === 0)
    return `On ${split.schedule}, waiting costs the teacher ${formatOf(result).difference(split.time)}.`;
  const skipped = split.skippedShare === null ? "" : `, with ${percent(split.skippedShare)} of ticks skipped`;
  return `On ${split.schedule}${skipped}`;
}

/** A column for each policy, under one header row. */
export function figureCells(split: ScheduleSplit, result: AnySplit): string[][] {
  const format = formatOf(result);
  const policies = Object.values(split.policies);
  const rows = Object.entries(SECTIONS).flatMap(([title, lines]) => {
    const shown = lines.flatMap(([words, symbol, intervalOf]) => {
      const intervals = policies.map((policy) => intervalOf(policy, split));
      return intervals.some(Boolean)
        ? [[`  ${words}`, symbol, ...intervals.map((interval) => format.plain(interval))]]
        : [];
    });
    return shown.length > 0 ? [[title], ...shown] : [];
  });
  return [["", "", ...Object.keys(split.policies)], ...rows];
}

function renderFigures(split: ScheduleSplit, result: AnySplit): string {
  const cells = figureCells(split, result);
  return scheduleHeading(split, result) + (cells.length > 1 ? `\n${table(cells, 2)}` : "");
}

function renderAdvice(label: string, split: ScheduleSplit, result: AnySplit): string {
  const format = formatOf(result);
  const policy = split.policies[label];
  const effects = remedyEffects(policy).map(({ name, gains, leaves }) => [
    name,
    `gains ${format.difference(gains)}`,
    leaves ? `leaves ${format.difference(leaves)}` : "",
  ]);
  const verdict = policy.verdict ? `, verdict: ${policy.verdict}` : "";
  return [
    paragraph(describeFinding(label, split, result)),
    effects.length > 0 && table(effects, 3),
    policy.improvement &&
      `  Improvement over ${result.baseline}: ${format.difference(policy.improvement)}${verdict}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeMatchups(result: AnySplit): string[] {
  const format = formatOf(result);
  return result.matchups.map(
    ({ policy, schedule, rival, rivalSchedule, advantage }) =>
      `Advantage of ${policy} on ${schedule} over ${rival} on ${rivalSchedule}: ${format.difference(advantage)}`,
  );
}

export function renderMatchups(result: AnySplit): string {
  return describeMatchups(result).map(paragraph).join("\n");
}

export function renderSplit(result: AnySplit): string {
  const schedules = result.splits.flatMap((split) => [
    renderFigures(split, result),
    ...Object.keys(split.policies).map((label) => renderAdvice(label, split, result)),
  ]);
  return blocks(renderHeading(result), ...schedules, renderMatchups(result));
}
