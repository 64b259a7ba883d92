import type { RunOutcome } from "../emulator/scene-runner.js";
import { createRandom, shuffled } from "../engine/random.js";
import { InputError } from "../io/input-error.js";
import { countSeeds, type SeedRange, seedBatches } from "../io/seeds.js";
import { type Arm, formatPolicy } from "../loaders/arms.js";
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
  type Side,
  TEACHER,
} from "../stats/rows.js";
import { type Cell, CellRows, type Played } from "./cell-rows.js";
import type { Experiment } from "./experiment.js";
import { playJob, timelinesJob } from "./jobs.js";

/** The most episodes in one run. Their rows stay in memory, at about this many bytes each. */
export const MAX_EPISODES = 4_000_000;
const BYTES_PER_EPISODE = 300;
/** Roughly what a bundled decider's episode takes on one thread. */
const MS_PER_EPISODE = 2;

export function cellsOf({ label, policies }: Arm, schedules: readonly ScheduleSpec[]): Cell[] {
  return policies.flatMap((policy) =>
    distinctSchedules(schedules).map((schedule) => ({
      arm: label,
      policy,
      schedule,
      ...(policies.length > 1 && { model: formatPolicy(policy) }),
    })),
  );
}

export function sideOf({ arm, schedule }: Cell): Side {
  return { arm, schedule: schedule.text };
}

/** Refuses a run past the limit, and says what it would have cost. */
export function limitEpisodes(episodes: number): void {
  if (episodes <= MAX_EPISODES) return;
  const figure = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 2 });
  throw new InputError(
    `This run has ${episodes.toLocaleString("en-US")} episodes, and the limit is ${figure(MAX_EPISODES)}. At a bundled scene's pace it ` +
      `would take about ${figure((episodes * MS_PER_EPISODE) / 3_600_000)} hours of one core and ` +
      `${figure((episodes * BYTES_PER_EPISODE) / 1e9)} GB of memory. Use fewer --seeds, policies or schedules.`,
  );
}

/** The seeds of each job. Users' code may be slow, so its episodes are saved one by one. Threads play no part. */
export function batchesFor({ setup }: Experiment, policy: PolicySpec, seeds: SeedRange): SeedRange[] {
  const { isCode, isServer } = policyLoaderOf(policy);
  return seedBatches(seeds, isCode || isServer || sceneLoaderOf(setup.scene).isCode ? 1 : 25);
}

/** By each schedule's text, a name that those with the same timeline share. */
export async function timelinesOf(
  session: Session,
  { facts: { tickMs, lag } }: Experiment,
  specs: readonly ScheduleSpec[],
): Promise<ReadonlyMap<string, string>> {
  const schedules = distinctSchedules(specs);
  const names = await session.runAfresh(timelinesJob, { schedules, clock: { tickMs, lag } });
  return new Map(schedules.map(({ text }, index) => [text, names[index]]));
}

/** Marks the cells whose policies and timeline an earlier arm and schedule has too. The paper's unit has no use for that. */
export function markCopies(
  { unit }: Experiment,
  cells: readonly Cell[],
  timelineOf: (schedule: string) => unknown,
): readonly Cell[] {
  if (unit === "game") return cells;
  const sides = groupBy(cells, (cell) => nameOfSide(sideOf(cell)));
  const copies = findCopies(cells.map(sideOf), (side) =>
    JSON.stringify([
      sides.get(nameOfSide(side))?.map(({ policy }) => formatPolicy(policy)),
      timelineOf(side.schedule),
    ]),
  );
  return cells.map((cell, index) => ({ ...cell, sameAs: copies[index] }));
}

/** Seed by seed, and each seed's arms in an order of its own, so that state which builds up favours no arm. */
function inFairOrder(inputs: readonly InputOf<typeof playJob>[]): number[] {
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
 * Plays every cell on every seed. Unless the games are given it finds them too: seeds are one game when the paused
 * teacher, or without one the first policy, meets the same observations in them.
 */
export async function playCells(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
  gameOf?: ReadonlyMap<number, number>,
): Promise<Played> {
  const { setup, seeds, teacher, arms } = experiment;
  limitEpisodes(cells.length * countSeeds(seeds));
  const [reference] = cellsOf(teacher ? { label: TEACHER, policies: [teacher] } : arms[0], [PAUSED_SCHEDULE]);
  const timelines = await timelinesOf(
    session,
    experiment,
    [reference, ...cells].map(({ schedule }) => schedule),
  );
  const inputs: InputOf<typeof playJob>[] = [];
  // Cells with one policy and timeline share their episodes.
  const cellsByWork = new Map<string, number[]>();
  const cellsByJob: number[][] = [];
  const sharersOf = ({ arm, policy, schedule: stated }: Cell, fingerprint?: true): number[] => {
    const timeline = timelines.get(stated.text);
    const schedule = [NO_WAITING_SCHEDULE, PAUSED_SCHEDULE].find(({ text }) => text === timeline) ?? stated;
    const work = JSON.stringify([formatPolicy(policy), timeline]);
    const known = cellsByWork.get(work);
    if (known) return known;
    const sharers: number[] = [];
    cellsByWork.set(work, sharers);
    const size = experiment.facts.lanes ?? experiment.batchSizes.get(policy.source);
    for (const batch of size ? seedBatches(seeds, size) : batchesFor(experiment, policy, seeds)) {
      inputs.push({
        setup,
        arm,
        policy,
        schedule,
        seeds: batch,
        fingerprint,
        ...(size && { together: true }),
      });
      cellsByJob.push(sharers);
    }
    return sharers;
  };
  if (!gameOf) sharersOf(reference, true);
  for (const [index, cell] of cells.entries()) sharersOf(cell).push(index);

  const rows = new CellRows(
    experiment,
    markCopies(experiment, cells, (schedule) => timelines.get(schedule)),
    countSeeds(seeds),
  );
  const fingerprints = new Array<string | undefined>(gameOf ? 0 : countSeeds(seeds));
  const order = inFairOrder(inputs);
  const take = (outcomes: readonly RunOutcome[], place: number): void => {
    const { seeds: own, fingerprint } = inputs[order[place]];
    const first = own.first - seeds.first;
    rows.add(cellsByJob[order[place]], first, compacted(outcomes));
    if (fingerprint)
      for (const [index, outcome] of outcomes.entries()) fingerprints[first + index] = outcome.fingerprint;
  };
  await session.runEach(
    playJob,
    order.map((job) => inputs[job]),
    take,
    "playing",
  );
  return rows.finish(gameOf ?? gamesOf(fingerprints, seeds.first));
}

/** Each seed's game, for a study that plays its episodes in another way. */
export async function findGames(
  session: Session,
  experiment: Experiment,
): Promise<ReadonlyMap<number, number>> {
  return (await playCells(session, experiment, [])).gameOf;
}

/**
 * Whether all the seeds are one game, for rows that were played without looking for games. That is tried only where
 * some cell had the same episode on every seed, and two seeds mostly settle it.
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
