import { isDeepStrictEqual } from "node:util";
import { formatPolicy } from "../../catalog/arms.js";
import { isName } from "../../catalog/specs.js";
import { InputError } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { countSeeds, seedBatches } from "../../io/seeds.js";
import { sum } from "../../stats/moments.js";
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
/** How long a quick policy plays before its pace is believed. */
const WARM_UP_MS = 400;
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

/** One policy's first seed, and how many episodes it has to play. */
type Rehearsal = RehearseJob["output"] & { readonly input: RehearseJob["input"]; readonly episodes: number };

async function announceLongRun(session: Session, rehearsals: readonly Rehearsal[]): Promise<void> {
  const total = (each: (rehearsal: Rehearsal) => number, all = rehearsals): number =>
    sum(all.map((one) => one.episodes * each(one)));
  const durationMs = (all: readonly Rehearsal[]): number =>
    total(({ episodeMs }) => episodeMs, all) / session.threads;
  if (!session.context.onNotice || durationMs(rehearsals) <= LONG_RUN_MS) return;
  const warmed = await Promise.all(
    rehearsals.map(async (cold) =>
      cold.episodeMs > WARM_UP_MS
        ? cold
        : {
            ...cold,
            ...(await session.runAfresh<RehearseJob>("rehearse", { ...cold.input, warmUpMs: WARM_UP_MS })),
          },
    ),
  );
  if (durationMs(warmed) <= LONG_RUN_MS) return;
  const calls = total(({ outcome }) => outcome.decisions).toLocaleString("en-US", {
    maximumSignificantDigits: 2,
  });
  session.context.onNotice(
    `Playing ${total(() => 1).toLocaleString("en-US")} episodes makes about ${calls} policy calls, and takes about ${formatDuration(durationMs(warmed))}.`,
  );
}

async function repeatWarnings(
  session: Session,
  { setup, seeds }: Experiment,
  rehearsals: readonly Rehearsal[],
): Promise<string[]> {
  const unsteady = rehearsals.filter(({ repeats }) => !repeats);
  if (unsteady.length === 0) return [];
  // With the same actions twice, a difference is the scene's.
  const maxTicks = idleLimit(rehearsals.map(({ outcome }) => outcome));
  const idling = { setup, seeds: { first: seeds.first, last: seeds.first }, maxTicks, fingerprint: true };
  const idle = (): Promise<IdleJob["output"]> => session.runAfresh<IdleJob>("idle", idling);
  const twice = `does not repeat: seed ${seeds.first} gave two different episodes`;
  if (!isDeepStrictEqual(await idle(), await idle())) {
    return [
      `The scene ${twice} with the same actions. The arms then do not meet the same games, so pairing by seed removes ` +
        "no noise, intervals are wider, and another run gives other figures. Take all randomness from the seed.",
    ];
  }
  return unsteady.map(
    ({ input: { arm } }) =>
      `${arm} ${twice}. Its arms are still paired on the same starts and schedules, but its own noise widens the ` +
      "intervals, and another run gives other figures. Take all randomness from the seed.",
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
  limitEpisodes(cells.length * countSeeds(seeds));
  const groups = [...groupBy(cells, ({ policy }) => formatPolicy(policy)).values()];
  const inputs = groups.map(([{ arm, policy }]) => ({ setup, arm, policy, schedule: NO_WAITING, seeds }));
  await Promise.all(inputs.map((input) => refuseDrift(session, input)));
  const rehearsals = (await session.run<RehearseJob>("rehearse", inputs)).map((output, index) => ({
    ...output,
    input: inputs[index],
    episodes: groups[index].length * countSeeds(seeds),
  }));

  const fault = metricFault(
    experiment,
    new Set(rehearsals.flatMap(({ outcome }) => Object.keys(outcome.counts))),
  );
  // A bundled scene always has all its counts. A user's may have some only in other episodes.
  if (fault && isName(setup.scene.name)) throw new InputError(fault);
  if (fault)
    session.context.onNotice?.(`${fault} That is on the first seed; the run fails if no other has it.`);
  await announceLongRun(session, rehearsals);
  return repeatWarnings(session, experiment, rehearsals);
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
