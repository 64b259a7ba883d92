// A gate for CI: claims about a run's figures, which the whole interval must meet.

import { isPercent, type Metric } from "../engine/metric.js";
import { InputError, option } from "../io/input-error.js";
import { listOf } from "../io/quantities.js";
import type { MetricFormat } from "../report/numbers.js";
import type { Finding } from "../report/view.js";
import { listFlag } from "../run/options.js";
import { CONTRASTS } from "../stats/hypothesis.js";
import type { Interval } from "../stats/interval.js";
import { type EpisodeRow, TEACHER } from "../stats/rows.js";
import { scaleOf, seenIn } from "../stats/scale.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../stats/split-types.js";

const SPLIT_FIGURES = {
  ...CONTRASTS,
  score: (_: ScheduleSplit, policy?: PolicySplit) => policy?.scores.onSchedule,
};

/** One policy on one schedule. */
export interface Subject {
  readonly policy: string;
  readonly schedule: string;
  readonly figures: Readonly<Record<string, Interval | null | undefined>>;
}

export const requireOption = listFlag(
  "<claim...>",
  "exit with 1 unless the whole interval meets this, for every policy and schedule or for a labelled one: such as 'score>=90%' or 'int8:improvement>-5'",
);

export interface Requirement {
  readonly text: string;
  /** Set where it is for one policy. */
  readonly policy?: string;
  readonly figure: string;
  readonly relation: "<" | "<=" | ">" | ">=";
  readonly limit: number;
  /** Set where the limit is in points of a rate. */
  readonly isShare: boolean;
}

export interface RequirementChecks {
  readonly passed: boolean;
  readonly requirements: readonly {
    readonly requirement: string;
    readonly policy: string;
    readonly schedule: string;
    readonly found: Interval | null;
    readonly passed: boolean;
  }[];
}

function refuse(text: string, cause: string): never {
  throw new InputError(`in "${text}", ${cause}`, option("require"));
}

/** `figures` are those that the command has. */
export function parseRequirements(
  texts: readonly string[] = [],
  figures = Object.keys(SPLIT_FIGURES),
): Requirement[] {
  return texts.map((text) => {
    const [, policy, name, relation, number, percent] =
      /^(?:(.+?)\s*[:.]\s*)?([a-z]+)\s*([<>]=?)\s*([-+]?\d*\.?\d+(?:e[-+]?\d+)?)\s*(%?)$/i.exec(text) ?? [];
    if (!name)
      refuse(text, "expected a figure, < or >, and a number. Quote it for the shell, as in 'score>90'.");
    const figure = figures.find((known) => known.toLowerCase() === name.toLowerCase());
    if (!figure) refuse(text, `${name} is no figure. This command has ${listOf(figures)}.`);
    return { text, policy, figure, relation, limit: Number(number), isShare: percent === "%" } as Requirement;
  });
}

/** Refuses before a run a claim about a policy that is not in it. */
export function checkRequiredLabels(required: readonly Requirement[], labels: readonly string[]): void {
  for (const { text, policy } of required)
    if (policy !== undefined && !labels.includes(policy))
      refuse(text, `"${policy}" is not among the policies, which are ${listOf(labels)}.`);
}

/** In the metric's units. A limit that no figure could pass is a slip, such as 5 for five points of a rate from 0 to 1. */
function limitOf(
  { text, figure, relation, limit, isShare }: Requirement,
  definition: Metric,
  rows: readonly EpisodeRow[],
): number {
  const seen = seenIn(rows, definition);
  const isOfHundred = isPercent(definition) || definition.unit === "%";
  if (isShare && !isOfHundred && (seen.low < 0 || seen.high > 1))
    refuse(text, "a percentage is for a rate. Give the limit in the metric's units.");
  const scaled = isShare && !isOfHundred ? Number(`${limit.toFixed(12)}e-2`) : limit;
  const { low, high } = scaleOf(rows, definition).range;
  const [least, most] = /score$/i.test(figure) ? [low, high] : [low - high, high - low];
  if (relation[0] === "<" ? scaled > most : scaled < least)
    refuse(
      text,
      `the scores run from ${low} to ${high}, so this could never fail.${high === 1 ? ` For ${limit} in a hundred, write ${limit}%.` : ""}`,
    );
  return scaled;
}

function meets(found: Interval | null, relation: Requirement["relation"], limit: number): boolean {
  const end = (relation[0] === "<" ? found?.high : found?.low) ?? Number.NaN;
  return (relation[0] === "<" ? end < limit : end > limit) || (relation[1] === "=" && end === limit);
}

export function checkSplitRequirements(
  required: readonly Requirement[],
  analysis: SplitAnalysis & { readonly rows: readonly EpisodeRow[] },
): Partial<RequirementChecks> {
  const subjects = analysis.splits.flatMap((split) => {
    const policies: [string, PolicySplit?][] = Object.entries(split.policies);
    if (policies.length === 0) policies.push([TEACHER]);
    return policies.map(([policy, own]) => ({
      policy,
      schedule: split.schedule,
      figures: Object.fromEntries(
        Object.entries(SPLIT_FIGURES).map(([name, figure]) => [name, figure(split, own)]),
      ),
    }));
  });
  return checkRequirements(required, subjects, analysis);
}

/** To be spread into a result. It is empty without requirements. */
export function checkRequirements(
  required: readonly Requirement[],
  subjects: readonly Subject[],
  {
    definition,
    baseline,
    rows,
  }: { readonly definition: Metric; readonly baseline?: string; readonly rows: readonly EpisodeRow[] },
): Partial<RequirementChecks> {
  if (required.length === 0) return {};
  checkRequiredLabels(required, [...new Set(subjects.map(({ policy }) => policy))]);
  const requirements = required.flatMap((each) => {
    const limit = limitOf(each, definition, rows);
    const checks = subjects
      .filter(
        ({ policy }) =>
          (each.policy ?? policy) === policy && (each.figure !== "improvement" || policy !== baseline),
      )
      .map(({ policy, schedule, figures }) => {
        const found = figures[each.figure] ?? null;
        return {
          requirement: each.text,
          policy,
          schedule,
          found,
          passed: meets(found, each.relation, limit),
        };
      });
    if (checks.every(({ found }) => found === null))
      refuse(
        each.text,
        `this run has no ${each.figure}. It needs ${each.figure === "improvement" ? "a --baseline and another policy" : "a score that was not played, such as a teacher's"}.`,
      );
    return checks;
  });
  return { passed: requirements.every(({ passed }) => passed), requirements };
}

/** The first finding of a gated run. */
export function describeRequirements(
  { requirements }: Partial<RequirementChecks>,
  format: MetricFormat,
): Finding[] {
  if (!requirements) return [];
  const failed = requirements.filter(({ passed }) => !passed);
  if (failed.length === 0)
    return [
      [
        `Passed: the whole interval meets ${listOf(new Set(requirements.map(({ requirement }) => requirement)))}.`,
      ],
    ];
  return [
    failed.map(
      ({ requirement, policy, schedule, found }) =>
        `Failed: ${requirement} is not shown for ${policy} on ${schedule}, where it is ${format.plain(found)}.`,
    ),
  ];
}
