// Chooses a deployment by its estimates, and confirms it once on fresh seeds.

import type { Experiment } from "../../experiment/experiment.js";
import { slowTimelineOf } from "../../experiment/slow-logs.js";
import { pausedOf, type Trial, varied } from "../../experiment/trial.js";
import { countSeeds, formatSeeds, MAX_SEED, type SeedRange, seedsOverlap } from "../../io/seeds.js";
import type { PolicySettings } from "../../loaders/policy-settings.js";
import type { RequestSettings } from "../../schedules/requests.js";
import { fullText, timingOf } from "../../schedules/schedules.js";
import { type Interval, isAboveZero, isWithin } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { SlowLogCheck } from "../../stats/split-types.js";
import type { Statistic } from "../../stats/statistic.js";
import { type Board, byMerit, type Case, type Deployment, effortOf, isAsGood } from "./board.js";
import { EFFORTS, type Effort } from "./changes.js";
import { harmsOf, otherScores, pairsAmong } from "./ranking.js";
/** What `tickgap.Controller` needs to play a deployment, by its keywords' names in camel case. */
export interface ControllerSettings {
  readonly policy: { readonly source: string; readonly settings: PolicySettings };
  readonly tick: string;
  readonly idle: unknown;
  readonly onSkip: string;
  readonly chunkAlign: string;
  readonly lag: number;
  readonly observationDelay: number;
  readonly period?: string;
  readonly inflight?: number;
  readonly overtake?: boolean;
  readonly pad?: string;
  readonly timeout?: string;
}

export interface Recommendation {
  /** The names of its parts. There are none for today's deployment. */
  readonly changes: readonly string[];
  readonly effort: Effort;
  /** What each part takes, and the same setting in LeRobot or openpi. */
  readonly takes: readonly string[];
  readonly matches: readonly string[];
  /** The fresh seeds, on which all the figures here were measured. */
  readonly seeds: string;
  readonly score: Interval;
  /** Over today's deployment. */
  readonly gain: Interval;
  /** From the paused score. */
  readonly remainingLoss: Interval;
  /** Whether the gain's lower bound is above 0. */
  readonly confirmed: boolean;
  /** Whether the remaining loss is surely within the margin, on a log also on its slow version. */
  readonly enough: boolean;
  readonly slowLog?: SlowLogCheck;
  readonly worsens: Readonly<Record<string, Interval>>;
  /** The schedule that it was played on. */
  readonly schedule: string;
  readonly command: string;
  readonly controller: ControllerSettings;
}

export const FRESH = {
  today: "fresh today",
  paused: "fresh paused",
  recommended: "fresh recommended",
} as const;

/** Among the deployments that are as good as the best: the least effort, then the highest score, then the fewest changes. */
export function choose(scores: Scores, label: string, deployments: readonly Deployment[]): Deployment {
  const ranked = byMerit(
    scores,
    label,
    deployments.filter((deployment) => effortOf(deployment) !== null),
  );
  const scoreOf = ({ name }: Deployment): Statistic => scores.of(label, name) as Statistic;
  // Any of them might have come out best, so every pair counts as a comparison.
  const good = ranked.filter((each) =>
    isAsGood(scores, scoreOf(ranked[0]), scoreOf(each), pairsAmong(ranked.length)),
  );
  const rank = (deployment: Deployment): number => EFFORTS.indexOf(effortOf(deployment) as Effort);
  return good.toSorted((one, other) => rank(one) - rank(other))[0] ?? deployments[0];
}

/** As many seeds as the run's, and the next ones that no model has learnt from. */
export function freshSeeds({ seeds, learntSeeds }: Experiment, learntHere: readonly SeedRange[]): SeedRange {
  const count = countSeeds(seeds);
  for (let first = seeds.last + 1; ; ) {
    if (first + count - 1 > MAX_SEED) first = 0;
    const range = { first, last: first + count - 1 };
    const taken = [seeds, ...learntSeeds, ...learntHere].find((other) => seedsOverlap(other, range));
    if (!taken) return range;
    first = taken.last + 1;
  }
}

function controllerOf(
  { setup, facts }: Experiment,
  { policy: { loader: _, source, ...settings }, schedule, rules }: Trial,
): ControllerSettings {
  const { onSkip, chunkAlign, observationDelay } = { ...setup.rules, ...rules };
  const { inflight = 1, overtakes } = timingOf(schedule, facts);
  const { padMs, timeoutMs }: Partial<RequestSettings> = Object(schedule.values);
  const timeOf = (durationMs?: number): string | undefined => (durationMs ? `${durationMs}ms` : undefined);
  return {
    ...{
      policy: { source, settings },
      tick: `${facts.tickMs}ms`,
      idle: facts.idle,
      onSkip,
      chunkAlign,
      lag: facts.lag,
      observationDelay,
    },
    ...{ period: timeOf(facts.periodMs), pad: timeOf(padMs), timeout: timeOf(timeoutMs) },
    ...(inflight > 1 && { inflight, overtake: overtakes }),
  };
}

/** Plays the choice once on fresh seeds, and reports whatever comes of it. Trying a runner-up would spoil the intervals. */
export async function confirmChoice(
  board: Board,
  own: Case,
  chosen: Deployment,
  seeds: SeedRange,
  command: string,
): Promise<{ recommended: Recommendation; rows: EpisodeRow[]; scores: Scores }> {
  const { label, today, circumstances } = own;
  const runner = board.runner.onSeeds(seeds);
  const { session, suite } = runner;
  const [{ definition, unit }] = suite;
  const references = [
    ...varied(today.trials, { variant: FRESH.today }),
    ...varied(pausedOf(today.trials), { variant: FRESH.paused }),
  ];
  const beside = board.rows.filter(({ arm }) => arm === label);
  const play = async (
    trials: readonly Trial[],
  ): Promise<{ rows: EpisodeRow[]; scores: Scores; loss: Interval }> => {
    const rows = (
      await runner.play([...references, ...varied(trials, { variant: FRESH.recommended })])
    ).flat();
    const scores = await session.compute(() => new Scores(rows, definition, unit, beside));
    return {
      rows,
      scores,
      loss: (
        scores.loss(scores.of(label, FRESH.paused), scores.of(label, FRESH.recommended)) as Statistic
      ).interval(),
    };
  };
  const { rows, scores, loss } = await play(chosen.trials);
  const score = scores.of(label, FRESH.recommended) as Statistic;
  const gain = (scores.lead(score, scores.of(label, FRESH.today)) as Statistic).interval();
  const [{ schedule }] = chosen.trials;
  const slow = isWithin(loss, definition.margin) ? await slowTimelineOf(session, suite, schedule) : undefined;
  const holds =
    slow?.waits === "sometimes"
      ? isWithin((await play(varied(chosen.trials, { schedule: slow.spec }))).loss, definition.margin)
      : slow?.waits !== "forever";
  const others = await session.compute(() => otherScores(suite, rows));
  return {
    rows,
    scores,
    recommended: {
      changes: chosen.changes.map(({ name }) => name),
      effort: effortOf(chosen) as Effort,
      takes: chosen.changes.map(({ takes }) => takes),
      matches: chosen.changes.flatMap(({ matches }) => matches ?? []),
      ...{ seeds: formatSeeds(seeds), score: score.interval(), gain, remainingLoss: loss },
      confirmed: isAboveZero(gain),
      enough: isWithin(loss, definition.margin) && holds,
      ...(slow && { slowLog: { requests: circumstances.described.log?.samples ?? 0, holds } }),
      worsens: harmsOf(others, label, FRESH.today, FRESH.recommended),
      ...{ schedule: fullText(schedule), command, controller: controllerOf(suite[0], chosen.trials[0]) },
    },
  };
}
