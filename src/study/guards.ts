import { formatPolicy } from "../catalog/arms.js";
import { InputError } from "../io/input-error.js";
import { countSeeds } from "../io/seeds.js";
import { mean, sum } from "../stats/moments.js";
import { type EpisodeRow, groupBy, NO_WAITING, TEACHER, totalOf } from "../stats/rows.js";
import { Scores } from "../stats/scores.js";
import { type Cell, limitEpisodes, type Played, playCells } from "./cells.js";
import type { Experiment } from "./experiment.js";
import type { RehearseJob } from "./jobs/rehearse.js";
import type { Session } from "./session.js";

const IDLE = "idle";
/** A run that is expected to take longer than this says so first. */
const LONG_RUN_MS = 30_000;
/** Enough games to tell a teacher from no player at all. */
const FLOOR_SEEDS = 100;

function roughDuration(ms: number): string {
  const minutes = ms / 60_000;
  if (minutes < 1.5) return `${Math.round(ms / 10_000) * 10} s`;
  return minutes < 90 ? `${Math.round(minutes)} minutes` : `${(minutes / 60).toFixed(1)} hours`;
}

/**
 * Plays the first seed twice with each policy before the real run. It refuses a metric that the scene does not count,
 * announces a long run, and returns a warning for whatever does not repeat.
 */
export async function rehearse(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
): Promise<string[]> {
  const { setup, seeds, definition, facts } = experiment;
  const episodes = cells.length * countSeeds(seeds);
  limitEpisodes(episodes);
  const groups = [...groupBy(cells, ({ policy }) => formatPolicy(policy)).values()];
  const inputs = [{ arm: IDLE, policy: { source: IDLE } }, ...groups.map(([cell]) => cell)].map(
    ({ arm, policy }) => ({
      setup,
      arm,
      policy,
      schedule: NO_WAITING,
      seed: seeds.first,
    }),
  );
  const [idle, ...rehearsals] = await session.run<RehearseJob>("rehearse", inputs);

  const counted = ["ticks", "decisions", ...rehearsals.flatMap(({ outcome }) => Object.keys(outcome.counts))];
  const missing = [definition.count, definition.per].find(
    (name) => name !== undefined && !counted.includes(name),
  );
  if (missing !== undefined) {
    const known = [...new Set([...Object.keys(facts.metrics), ...counted])].join(", ");
    throw new InputError(`--metric: ${setup.scene.name} has no "${missing}". It has ${known}.`);
  }

  const expectedMs =
    (sum(rehearsals.map(({ elapsedMs }, index) => elapsedMs * groups[index].length)) * countSeeds(seeds)) /
    session.threads;
  if (expectedMs > LONG_RUN_MS) {
    const calls = episodes * mean(rehearsals.map(({ outcome }) => outcome.decisions));
    session.context.onNotice?.(
      `Playing ${episodes.toLocaleString("en-US")} episodes makes about ${calls.toLocaleString("en-US", { maximumSignificantDigits: 2 })} ` +
        `policy calls, and takes about ${roughDuration(expectedMs)}, going by one seed.`,
    );
  }

  const twice = `does not repeat: seed ${seeds.first} gave two different episodes`;
  if (!idle.repeats) {
    return [
      `The scene ${twice} with the same actions. The arms then do not meet the same games, so pairing by seed removes ` +
        "no noise, intervals are wider, and another run gives other figures. Take all randomness from the seed.",
    ];
  }
  return groups.flatMap(([{ arm }], index) =>
    rehearsals[index].repeats
      ? []
      : `${arm} ${twice}. Its arms are still paired on the same starts and schedules, but its own noise widens the ` +
        "intervals, and another run gives other figures. Take all randomness from the seed.",
  );
}

/** Warns of each schedule that leaves the teacher no better than idling: nothing can be worse there, so quality hides. */
export async function floorWarnings(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  schedules: readonly string[],
): Promise<string[]> {
  const { first, last } = experiment.seeds;
  const seeds = { first, last: Math.min(last, first + FLOOR_SEEDS - 1) };
  const teacherRows = rows.filter(
    ({ arm, schedule, seed }) => arm === TEACHER && seed <= seeds.last && schedules.includes(schedule),
  );
  if (teacherRows.length === 0) return [];
  const gameOf = new Map(teacherRows.map(({ seed, game }) => [seed, game]));
  const idle = await playCells(
    session,
    experiment,
    [{ arm: IDLE, policy: { source: IDLE }, schedule: NO_WAITING }],
    gameOf,
    seeds,
  );
  // Idling may leave a ratio undefined, as no shots do to accuracy. Where more is better, its numerator serves.
  const { count, per, better } = experiment.definition;
  const undefinedRatio = per !== undefined && totalOf(idle.rows, per) === 0;
  const metric = undefinedRatio && better === "higher" ? { count, better } : experiment.definition;
  const scores = new Scores([...teacherRows, ...idle.rows], metric);
  return schedules.flatMap((schedule) => {
    const lead = scores.loss(scores.of(TEACHER, schedule), scores.of(IDLE, NO_WAITING))?.interval();
    if ((lead?.low ?? lead?.estimate ?? 1) > 0) return [];
    return `On ${schedule} the teacher does no better than idling. Such a floor hides quality, so read the quality with no waiting.`;
  });
}

/** Chunks change what waiting costs, so arms that differ in them do not share a time component. */
export function chunkWarnings({ rows, chunking }: Played): string[] {
  const plain = new Set(rows.map(({ arm }) => arm).filter((arm) => !chunking.has(arm)));
  if (chunking.size === 0 || plain.size === 0) return [];
  return [
    `Only ${[...chunking].join(" and ")} answered in chunks, and ${[...plain].join(" and ")} did not. ` +
      "Chunks change what waiting costs, so differences between these arms include the effect of chunking.",
  ];
}
