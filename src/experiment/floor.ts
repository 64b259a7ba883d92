// Plays the idle action alone, to learn how bad an episode can be and whether the delayed teacher does any better.

import { seedBatches } from "../io/seeds.js";
import type { Session } from "../run/session.js";
import { NO_WAITING_SCHEDULE } from "../schedules/schedules.js";
import { conditionOf, countOf, type EpisodeRow, NO_WAITING, TEACHER, totalOf } from "../stats/rows.js";
import { episodeScore } from "../stats/scale.js";
import { Scores } from "../stats/scores.js";
import { countsOfMetric, isReading } from "./count-checks.js";
import type { Experiment } from "./experiment.js";
import { IDLE_POLICY, idleJob } from "./jobs.js";
import { rowsOfTrials } from "./trial-rows.js";

const IDLE = "idle";
/** Enough seeds to tell a teacher from doing nothing. */
const FLOOR_SEEDS = 100;

/** A limit far beyond the longest episode so far, so that only an endless idle episode is cut off. */
export function idleLimit(episodes: readonly { readonly ticks: number }[]): number {
  return 10_000 + 10 * Math.max(...episodes.map(({ ticks }) => ticks));
}

/** Plays the first seeds with the idle action. Returns no rows if idling never ends an episode, or has no score. */
export async function playIdle(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  noWaiting = NO_WAITING,
): Promise<EpisodeRow[]> {
  const { first, last } = experiment.seeds;
  const seeds = { first, last: Math.min(last, first + FLOOR_SEEDS - 1) };
  const instant = rows.filter(
    (row) => row.arm === rows[0].arm && conditionOf(row) === noWaiting && row.seed <= seeds.last,
  );
  const maxTicks = idleLimit(instant);
  const inputs = seedBatches(seeds, experiment.facts.lanes ?? 25).map((batch) => ({
    setup: experiment.setup,
    seeds: batch,
    maxTicks,
  }));
  const batches = await session.run(idleJob, inputs);
  const outcomes = batches.flatMap((batch) => batch ?? []);
  const readings = countsOfMetric(experiment.definition).filter(isReading);
  if (batches.includes(null) || outcomes.some(({ counts }) => readings.some((name) => !(name in counts))))
    return [];
  const gameOf = new Map(instant.map(({ seed, game }) => [seed, game]));
  const trial = { arm: IDLE, policy: IDLE_POLICY, schedule: NO_WAITING_SCHEDULE };
  return rowsOfTrials(experiment, [trial], [outcomes], gameOf).rows;
}

/** Attaches each seed's idle counts to its zero-latency rows. The paper's intervals ignore them. */
export function withIdling(
  { definition, unit }: Experiment,
  rows: EpisodeRow[],
  idle: readonly EpisodeRow[],
  noWaiting = NO_WAITING,
): EpisodeRow[] {
  const scored = idle.filter((row) => unit === "seed" && Number.isFinite(episodeScore(row, definition)));
  if (scored.length === 0) return rows;
  const names = [definition.count, definition.per ?? []].flat();
  const bySeed = new Map(
    scored.map((row) => [
      row.seed,
      Object.fromEntries(names.map((name) => [name, countOf(row, name) as number])),
    ]),
  );
  return rows.map((row) => {
    const whenIdle = conditionOf(row) === noWaiting && bySeed.get(row.seed);
    return whenIdle ? { ...row, whenIdle } : row;
  });
}

/**
 * Warns of each schedule on which the teacher does no better than idling, so that decision quality cannot be measured.
 */
export function floorWarnings(
  { definition, unit }: Experiment,
  rows: readonly EpisodeRow[],
  idle: readonly EpisodeRow[],
  schedules: readonly string[],
): string[] {
  const lastSeed = idle.at(-1)?.seed ?? -1;
  const teacherRows = rows.filter(({ arm, seed }) => arm === TEACHER && seed <= lastSeed);
  if (teacherRows.length === 0) return [];
  // Idling may leave a ratio undefined, as no shots do to accuracy. Where more is better, its numerator serves.
  const { count, per, better } = definition;
  const undefinedRatio = per !== undefined && totalOf(idle, per) === 0;
  const scores = new Scores(
    [...teacherRows, ...idle],
    undefinedRatio && better === "higher" ? { count, better } : definition,
    unit,
  );
  const isFloor = (schedule: string): boolean => {
    const lead = scores.lead(scores.of(TEACHER, schedule), scores.of(IDLE, NO_WAITING))?.interval();
    return (lead?.low ?? lead?.estimate ?? 1) <= 0;
  };
  const advice = isFloor(NO_WAITING)
    ? "It is no better at zero latency either, so check the teacher"
    : "Compare the two at zero latency instead";
  return schedules
    .filter(isFloor)
    .map(
      (schedule) =>
        `On ${schedule} the teacher does no better than doing nothing, so decision quality cannot be measured there. ${advice}.`,
    );
}
