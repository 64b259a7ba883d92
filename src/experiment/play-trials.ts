import type { RunOutcome } from "../emulator/scene-runner.js";
import { createRandom, shuffled } from "../engine/random.js";
import { codedError } from "../io/input-error.js";
import { countSeeds, type SeedRange, seedBatches } from "../io/seeds.js";
import { formatPolicy } from "../loaders/arms.js";
import { type PolicySpec, policyLoaderOf } from "../loaders/policies.js";
import { sceneLoaderOf } from "../loaders/scenes.js";
import type { InputOf } from "../run/job.js";
import type { Session } from "../run/session.js";
import { distinctSchedules, NO_WAITING_SCHEDULE, PAUSED_SCHEDULE } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import {
  compacted,
  type EpisodeRow,
  findCopies,
  groupBy,
  isSameEpisode,
  nameOfSide,
  TEACHER,
} from "../stats/rows.js";
import type { Experiment } from "./experiment.js";
import { playJob, timelinesJob } from "./jobs.js";
import { sideOf, type Trial, trialsOf } from "./trial.js";
import { type Played, TrialRows } from "./trial-rows.js";

/** The most episodes in one run. Their rows stay in memory, at about this many bytes each. */
export const MAX_EPISODES = 4_000_000;
const BYTES_PER_EPISODE = 300;
/** Roughly what a bundled decider's episode takes on one thread. */
const MS_PER_EPISODE = 2;

/** Refuses a run past the limit, and says what it would have cost. */
export function limitEpisodes(episodes: number): void {
  if (episodes <= MAX_EPISODES) return;
  const figure = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 2 });
  throw codedError(
    "over-limit",
    `This run has ${episodes.toLocaleString("en-US")} episodes, and the limit is ${figure(MAX_EPISODES)}. At a bundled scene's pace it ` +
      `would take about ${figure((episodes * MS_PER_EPISODE) / 3_600_000)} hours of one core and ` +
      `${figure((episodes * BYTES_PER_EPISODE) / 1e9)} GB of memory. Use fewer --seeds, policies or schedules.`,
  );
}

/**
 * Divides the seeds into jobs, whatever the thread count. User code may be slow, so each of its episodes is a job, and
 * is saved.
 */
export function batchesFor({ setup }: Experiment, policy: PolicySpec, seeds: SeedRange): SeedRange[] {
  const { isCode, isServer } = policyLoaderOf(policy);
  return seedBatches(seeds, isCode || isServer || sceneLoaderOf(setup.scene).isCode ? 1 : 25);
}

/** Maps each schedule's text to a key that is equal for schedules with the same timeline. */
export async function timelinesOf(
  session: Session,
  { facts: { tickMs, lag } }: Experiment,
  specs: readonly ScheduleSpec[],
): Promise<ReadonlyMap<string, string>> {
  const schedules = distinctSchedules(specs);
  const names = await session.runAfresh(timelinesJob, { schedules, clock: { tickMs, lag } });
  return new Map(schedules.map(({ text }, index) => [text, names[index]]));
}

/** Marks trials that are identical by construction to an earlier one. `--unit game` does not use the marks. */
export function markCopies(
  { unit }: Experiment,
  trials: readonly Trial[],
  workOf: (trial: Trial) => string,
): readonly Trial[] {
  if (unit === "game") return trials;
  const sides = groupBy(trials, (trial) => nameOfSide(sideOf(trial)));
  const copies = findCopies(trials.map(sideOf), (side) => String(sides.get(nameOfSide(side))?.map(workOf)));
  return trials.map((trial, index) => ({ ...trial, sameAs: copies[index] }));
}

/** Orders jobs by seed, and shuffles the arms within each seed, so that state which builds up favours no arm. */
function shuffledWithinSeeds(inputs: readonly InputOf<typeof playJob>[]): number[] {
  return [...groupBy(inputs.keys(), (job) => inputs[job].seeds.first)]
    .sort(([one], [other]) => one - other)
    .flatMap(([seed, jobs]) => shuffled(jobs, createRandom(seed, "order of arms")));
}

/** Each seed's game is the lowest seed with the same fingerprint. */
function gamesOf(fingerprints: readonly (string | undefined)[], firstSeed: number): Map<number, number> {
  const [gameOf, firsts] = [new Map<number, number>(), new Map<string | undefined, number>()];
  for (const [index, fingerprint] of fingerprints.entries()) {
    const seed = firstSeed + index;
    if (!firsts.has(fingerprint)) firsts.set(fingerprint, seed);
    gameOf.set(seed, firsts.get(fingerprint) as number);
  }
  return gameOf;
}

/**
 * Plays every trial on every seed. Trials with one policy, timeline and set of rules share their episodes, also with
 * earlier calls that were given the same `played`. Unless the games are given it finds them too: seeds are one game when
 * the paused teacher, or without one the first policy, meets the same observations in them.
 */
export async function playTrials(
  session: Session,
  experiment: Experiment,
  trials: readonly Trial[],
  gameOf?: ReadonlyMap<number, number>,
  played = new Map<string, readonly EpisodeRow[]>(),
): Promise<Played> {
  const { setup, seeds, teacher, arms } = experiment;
  const count = countSeeds(seeds);
  const [reference] = trialsOf(teacher ? { label: TEACHER, policies: [teacher] } : arms[0], [
    PAUSED_SCHEDULE,
  ]);
  const timelines = await timelinesOf(
    session,
    experiment,
    [reference, ...trials].map(({ schedule }) => schedule),
  );
  const instantOf = ({ text }: ScheduleSpec): ScheduleSpec | undefined =>
    [NO_WAITING_SCHEDULE, PAUSED_SCHEDULE].find((instant) => instant.text === timelines.get(text));
  const workOf = ({ policy, schedule, rules }: Trial): string => {
    const { predict, ...others } = { ...setup.rules, ...rules };
    const foresees = Boolean(predict) && !instantOf(schedule);
    return JSON.stringify([formatPolicy(policy), timelines.get(schedule.text), others, foresees]);
  };
  const rows = new TrialRows(experiment, markCopies(experiment, trials, workOf), count);

  const inputs: InputOf<typeof playJob>[] = [];
  const trialsByWork = new Map<string, number[]>();
  const trialsByJob: number[][] = [];
  const sharersOf = (trial: Trial, fingerprint?: true): number[] => {
    const { arm, policy, schedule, rules } = trial;
    const known = trialsByWork.get(workOf(trial));
    if (known) return known;
    const sharers: number[] = [];
    trialsByWork.set(workOf(trial), sharers);
    const size = experiment.facts.lanes ?? experiment.batchSizes.get(policy.source);
    for (const batch of size ? seedBatches(seeds, size) : batchesFor(experiment, policy, seeds)) {
      inputs.push({
        setup: rules ? { ...setup, rules: { ...setup.rules, ...rules } } : setup,
        arm,
        policy,
        schedule: instantOf(schedule) ?? schedule,
        seeds: batch,
        fingerprint,
        ...(size && { together: true }),
        countsChanges: experiment.countsChanges,
      });
      trialsByJob.push(sharers);
    }
    return sharers;
  };
  if (!gameOf) sharersOf(reference, true);
  for (const [index, trial] of trials.entries()) {
    const earlier = played.get(workOf(trial));
    if (earlier)
      rows.add(
        [index],
        0,
        earlier.map((row) => ({ ...row, chunked: row.chunks !== undefined })),
      );
    else sharersOf(trial).push(index);
  }

  const fingerprints = new Array<string | undefined>(gameOf ? 0 : count);
  const order = shuffledWithinSeeds(inputs);
  const take = (outcomes: readonly RunOutcome[], place: number): void => {
    const { seeds: own, fingerprint } = inputs[order[place]];
    const first = own.first - seeds.first;
    rows.add(trialsByJob[order[place]], first, compacted(outcomes));
    if (fingerprint)
      for (const [index, outcome] of outcomes.entries()) fingerprints[first + index] = outcome.fingerprint;
  };
  await session.runEach(
    playJob,
    order.map((job) => inputs[job]),
    take,
    "playing",
  );
  const finished = rows.finish(gameOf ?? gamesOf(fingerprints, seeds.first));
  for (const [work, [index]] of trialsByWork)
    if (index !== undefined) played.set(work, finished.rows.slice(index * count, (index + 1) * count));
  return finished;
}

/** Each seed's game, for a study that plays its episodes in another way. */
export async function findGames(
  session: Session,
  experiment: Experiment,
): Promise<ReadonlyMap<number, number>> {
  return (await playTrials(session, experiment, [])).gameOf;
}

/**
 * Whether all the seeds are one game, for rows that were played without looking for games. That is tried only where
 * some trial had the same episode on every seed, and two seeds mostly settle it.
 */
export async function isOneGame(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
): Promise<boolean> {
  const { seeds } = experiment;
  const count = countSeeds(seeds);
  const varied = new Set<number>();
  for (const [index, row] of rows.entries()) {
    const first = index - (index % count);
    if (!varied.has(first) && !isSameEpisode(row, rows[first])) varied.add(first);
  }
  if (count === 1 || varied.size === rows.length / count) return false;
  for (const last of new Set([seeds.first + 1, seeds.last])) {
    const gameOf = await findGames(session, { ...experiment, teacher: undefined, seeds: { ...seeds, last } });
    if (new Set(gameOf.values()).size > 1) return false;
  }
  return true;
}
