import { seedBatches } from "../../io/seeds.js";
import { type EpisodeRow, NO_WAITING, TEACHER, totalOf } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { IdleJob } from "../jobs/idle.js";
import type { Session } from "../run/session.js";
import { rowsOfCells } from "./cells.js";
import type { Experiment } from "./experiment.js";

const IDLE = "idle";
/** Enough games to tell a teacher from no player at all. */
const FLOOR_SEEDS = 100;

/** Well past any episode that was played, so that only an endless one is given up. */
export function idleLimit(episodes: readonly { readonly ticks: number }[]): number {
  return 10_000 + 10 * Math.max(...episodes.map(({ ticks }) => ticks));
}

/** Warns of each schedule that leaves the teacher no better than idling: nothing can be worse there, so quality hides. */
export async function floorWarnings(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  schedules: readonly string[],
): Promise<string[]> {
  const { setup, definition } = experiment;
  const { first, last } = experiment.seeds;
  const seeds = { first, last: Math.min(last, first + FLOOR_SEEDS - 1) };
  const teacherRows = rows.filter(({ arm, seed }) => arm === TEACHER && seed <= seeds.last);
  if (teacherRows.length === 0) return [];
  const maxTicks = idleLimit(teacherRows.filter(({ schedule }) => schedule === NO_WAITING));
  const inputs = seedBatches(seeds, 25).map((batch) => ({ setup, seeds: batch, maxTicks }));
  const batches = await session.run<IdleJob>("idle", inputs);
  if (batches.includes(null)) return [];
  const gameOf = new Map(teacherRows.map(({ seed, game }) => [seed, game]));
  const cell = { arm: IDLE, policy: { source: IDLE }, schedule: NO_WAITING };
  const idle = rowsOfCells(experiment, [cell], [batches.flatMap((batch) => batch ?? [])], gameOf).rows;

  // Idling may leave a ratio undefined, as no shots do to accuracy. Where more is better, its numerator serves.
  const { count, per, better } = definition;
  const undefinedRatio = per !== undefined && totalOf(idle, per) === 0;
  const scores = new Scores(
    [...teacherRows, ...idle],
    undefinedRatio && better === "higher" ? { count, better } : definition,
  );
  const isFloor = (schedule: string): boolean => {
    const lead = scores.loss(scores.of(TEACHER, schedule), scores.of(IDLE, NO_WAITING))?.interval();
    return (lead?.low ?? lead?.estimate ?? 1) <= 0;
  };
  const advice = isFloor(NO_WAITING)
    ? "and it is there with no waiting too, so check the teacher"
    : "so read the quality with no waiting";
  return schedules
    .filter(isFloor)
    .map(
      (schedule) =>
        `On ${schedule} the teacher does no better than idling. Such a floor hides quality, ${advice}.`,
    );
}
