import { z } from "zod";
import type { Metric } from "../../engine/metric.js";
import { type SceneSummary, summarizeScene } from "../../experiment/experiment.js";
import { preflight } from "../../experiment/first-seed.js";
import { experimentOptions } from "../../experiment/options.js";
import { playTrials } from "../../experiment/play-trials.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { trialsOf } from "../../experiment/trial.js";
import { InputError, option } from "../../io/input-error.js";
import { parseShare } from "../../io/quantities.js";
import type { RunContext } from "../../run/context.js";
import { flag, parseOptions, rangeOption, wholeOption } from "../../run/options.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { definedOrNull, type Interval } from "../../stats/interval.js";
import { type EpisodeRow, NO_WAITING, skippedShareOf, TEACHER } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import { sampleWarnings } from "../../stats/split-warnings.js";

/** The teacher on one schedule. */
export interface ScheduleScore {
  readonly schedule: string;
  /** As played. */
  readonly skippedShare: number | null;
  readonly score: Interval;
}

export interface RunBias extends ScheduleScore {
  readonly run: number;
  /**
   * What the quality component would be overstated by, had the teacher run on this schedule and the policy on the
   * independent one. The intervals hold for all run lengths at once.
   */
  readonly bias: Interval;
  /** |κ| times the difference of the two shares as played: all the bias that Proposition 1 would allow. */
  readonly kappaBound: number | null;
}

export interface SkipCost extends ScheduleScore {
  readonly tick: number;
  /** Against no skip at all. The intervals hold for all ticks at once. */
  readonly loss: Interval;
}

/** How the teacher's score moves with the length and place of skips, at one skipped share. */
export interface BiasResult extends Result, SceneSummary, Sample {
  readonly metric: string;
  readonly definition: Metric;
  readonly share: number;
  readonly noWaiting: ScheduleScore;
  readonly independent: ScheduleScore;
  /** The loss for each further percentage point of skipped ticks, from half the share to one and a half times it. */
  readonly kappa: Interval;
  readonly runs: readonly RunBias[];
  readonly positions: readonly SkipCost[];
  readonly rows: readonly EpisodeRow[];
}

/** Runs of one tick cannot skip more. */
const MAX_SHARE = 0.5;
const MAX_TICKS = 100_000;

const numbers = (each: z.ZodType<number, number>) =>
  z.array(each).min(1).max(100) as z.ZodType<number[], readonly (number | string)[]>;

export const biasOptions = experimentOptions.omit({ policy: true, schedule: true, margin: true }).extend({
  share: flag(
    "<share>",
    "the skipped share that the schedules have in common",
    z.union([z.string(), z.number()], "expected a number").default("10%"),
  ),
  runs: flag(
    "<ticks...>",
    "mean lengths of a run of skipped ticks",
    numbers(rangeOption(1, MAX_TICKS)).default([1, 2, 3, 5, 10]),
  ),
  skipAt: flag(
    "<tick...>",
    "ticks to skip, one at a time, counted from 0",
    numbers(wholeOption(1, MAX_TICKS)).default([1, 2, 5, 20, 100]),
  ),
});
export type BiasOptions = z.input<typeof biasOptions>;

function inPercent(share: number): string {
  return `${Number((100 * share).toPrecision(10))}%`;
}

function divided({ estimate, low, high }: Interval, divisor: number): Interval {
  const [middle, least, most] = [estimate, low, high].map((value) =>
    value === null ? null : value / divisor,
  );
  return { estimate: middle, low: least, high: most };
}

/**
 * Measures how far matching only the skipped share misleads. The teacher plays independent and bursty schedules of one
 * share, and schedules that skip a single tick, all on the same seeds.
 */
export async function bias(options: BiasOptions = {}, context: RunContext = {}): Promise<BiasResult> {
  const checked = parseOptions(biasOptions, options);
  const share = parseShare(String(checked.share), option("share"));
  if (share === 0 || share > MAX_SHARE) {
    throw new InputError(
      `expected a share above 0 and up to 50%, but found "${checked.share}".`,
      option("share"),
    );
  }
  const [runs, ticks] = [[...new Set(checked.runs)], [...new Set(checked.skipAt)]];
  const [fewer, independent, more] = [0.5, 1, 1.5].map((factor) => `iid:${inPercent(factor * share)}`);
  const bursty = runs.map((run) => `bursty:${inPercent(share)},run=${run}`);
  const single = ticks.map((tick) => `skip:${tick}`);
  const schedules = [NO_WAITING, fewer, independent, more, ...bursty, ...single];

  return Session.open(context, async (session) => {
    // Stored plans have these three as text.
    const planned = {
      ...checked,
      share: String(checked.share),
      runs: checked.runs.map(String),
      skipAt: checked.skipAt.map(String),
    };
    const experiment = await prepareExperiment(session, "bias", planned, {
      policy: [TEACHER],
      schedule: schedules,
    });
    const { arms, metric, definition, plan } = experiment;
    await session.begin(plan);

    const trials = trialsOf(arms[0], experiment.schedules);
    const unrepeatable = await preflight(session, experiment, trials);
    const { rows } = await playTrials(session, experiment, trials);

    const scores = await session.compute(() => new Scores(rows, definition, experiment.unit));
    const scoreOn = (schedule: string): ScheduleScore => ({
      schedule,
      skippedShare: skippedShareOf(scores.rows.get(TEACHER)?.get(schedule) ?? []),
      score: scores.of(TEACHER, schedule)?.interval() as Interval,
    });
    const loss = (from: string, to: string, simultaneous = 1): Interval =>
      scores.lead(scores.of(TEACHER, from), scores.of(TEACHER, to))?.interval({ simultaneous }) as Interval;
    const shareOn = (schedule: string): number => scoreOn(schedule).skippedShare ?? Number.NaN;
    const kappa = divided(loss(fewer, more), 100 * share);
    return {
      ...summarizeScene(experiment),
      metric,
      definition,
      ...scores.sample,
      share,
      noWaiting: scoreOn(NO_WAITING),
      independent: scoreOn(independent),
      kappa,
      runs: bursty.map((schedule, index) => ({
        run: runs[index],
        ...scoreOn(schedule),
        bias: loss(schedule, independent, runs.length),
        kappaBound: definedOrNull(
          Math.abs((kappa.estimate ?? Number.NaN) * 100 * (shareOn(schedule) - shareOn(independent))),
        ),
      })),
      positions: single.map((schedule, index) => ({
        tick: ticks[index],
        ...scoreOn(schedule),
        loss: loss(NO_WAITING, schedule, ticks.length),
      })),
      warnings: [...unrepeatable, ...sampleWarnings(scores)],
      rows,
    };
  });
}
