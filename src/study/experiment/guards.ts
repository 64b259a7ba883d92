import { isDeepStrictEqual } from "node:util";
import { formatPolicy } from "../../catalog/arms.js";
import { isName } from "../../catalog/specs.js";
import { InputError } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { countSeeds, seedBatches } from "../../io/seeds.js";
import { mean, sum } from "../../stats/moments.js";
import { type EpisodeRow, groupBy, NO_WAITING, TEACHER, totalOf } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { IdleJob } from "../jobs/idle.js";
import type { RehearseJob } from "../jobs/rehearse.js";
import type { Session } from "../run/session.js";
import { type Cell, countsOfMetric, limitEpisodes, type Played, playCells, rowsOfCells } from "./cells.js";
import type { Experiment } from "./experiment.js";

const IDLE = "idle";
/** A run that is expected to take longer than this says so first. */
const LONG_RUN_MS = 30_000;
/** Enough games to tell a teacher from no player at all. */
const FLOOR_SEEDS = 100;

/** Well past any episode that was played, so that only an endless one is given up. */
function idleLimit(episodes: readonly { readonly ticks: number }[]): number {
  return 10_000 + 10 * Math.max(...episodes.map(({ ticks }) => ticks));
}

function metricFault(
  { setup, definition, facts }: Experiment,
  counted: ReadonlySet<string>,
): string | undefined {
  const missing = countsOfMetric(definition).find((name) => !counted.has(name));
  const known = [...new Set([...Object.keys(facts.metrics), "ticks", ...counted])].filter(
    (name) => name !== missing,
  );
  return missing && `--metric: ${setup.scene.name} has no "${missing}". It has ${known.join(", ")}.`;
}

/** A plan hashes only the files that it names. Weights that one of them loads can change while a run is interrupted. */
async function refuseDrift(session: Session, input: RehearseJob["input"]): Promise<void> {
  const before = session.recall<RehearseJob>("rehearse", input);
  if (!before?.repeats) return;
  const now = await session.runAfresh<RehearseJob>("rehearse", input);
  if (!now.repeats || JSON.stringify(now.outcome) === JSON.stringify(before.outcome)) return;
  throw new InputError(
    `${input.arm} plays seed ${input.seeds.first} differently than when the run in ${session.context.out} began, so it or the scene ` +
      "has changed. Undo that, or choose another --out.",
  );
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
  const { setup, seeds } = experiment;
  const episodes = cells.length * countSeeds(seeds);
  limitEpisodes(episodes);
  const groups = [...groupBy(cells, ({ policy }) => formatPolicy(policy)).values()];
  const inputs = groups.map((own) => ({
    setup,
    arm: own[0].arm,
    policy: own[0].policy,
    schedule: NO_WAITING,
    seeds,
    cells: own.length,
  }));
  await Promise.all(inputs.map((input) => refuseDrift(session, input)));
  const rehearsals = await session.run<RehearseJob>("rehearse", inputs);

  const fault = metricFault(
    experiment,
    new Set(rehearsals.flatMap(({ outcome }) => Object.keys(outcome.counts))),
  );
  // A bundled scene always has all its counts. A user's may have some only in other episodes.
  if (fault && isName(setup.scene.name)) throw new InputError(fault);
  if (fault)
    session.context.onNotice?.(`${fault} That is on the first seed; the run fails if no other has it.`);

  const expectedMs =
    (sum(rehearsals.map(({ episodeMs }, index) => episodeMs * groups[index].length)) * countSeeds(seeds)) /
    session.threads;
  if (expectedMs > LONG_RUN_MS) {
    const calls = episodes * mean(rehearsals.map(({ outcome }) => outcome.decisions));
    session.context.onNotice?.(
      `Playing ${episodes.toLocaleString("en-US")} episodes makes about ${calls.toLocaleString("en-US", { maximumSignificantDigits: 2 })} ` +
        `policy calls, and takes about ${formatDuration(expectedMs)}.`,
    );
  }

  if (rehearsals.every(({ repeats }) => repeats)) return [];
  // With the same actions twice, a difference is the scene's.
  const maxTicks = idleLimit(rehearsals.map(({ outcome }) => outcome));
  const idling = { setup, seeds: { first: seeds.first, last: seeds.first }, maxTicks, fingerprint: true };
  // The second input differs only so that a resumed run does not take both from one entry of its journal.
  const [once, again] = await session.run<IdleJob>("idle", [idling, { ...idling, maxTicks: maxTicks + 1 }]);
  const twice = `does not repeat: seed ${seeds.first} gave two different episodes`;
  if (!isDeepStrictEqual(once, again)) {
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

/** Chunks change what waiting costs, so arms that differ in them do not share a time component. */
function chunkWarnings({ rows, chunking }: Played): string[] {
  const plain = new Set(rows.map(({ arm }) => arm).filter((arm) => !chunking.has(arm)));
  if (chunking.size === 0 || plain.size === 0) return [];
  return [
    `Only ${[...chunking].join(" and ")} answered in chunks, and ${[...plain].join(" and ")} did not. ` +
      "Chunks change what waiting costs, so differences between these arms include the effect of chunking.",
  ];
}

/** Plays an experiment's main cells, with the checks that go before and after. */
export async function playGuarded(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
  gameOf?: ReadonlyMap<number, number>,
): Promise<{ rows: EpisodeRow[]; warnings: string[] }> {
  const unrepeatable = await rehearse(session, experiment, cells);
  const played = await playCells(session, experiment, cells, gameOf);
  const fault = metricFault(experiment, played.counted);
  if (fault) throw new InputError(fault);
  return { rows: played.rows, warnings: [...unrepeatable, ...chunkWarnings(played)] };
}
