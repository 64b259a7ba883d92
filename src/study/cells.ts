import { type Arm, formatPolicy } from "../catalog/arms.js";
import { fileOf, isName, type PolicySpec } from "../catalog/specs.js";
import type { Counts, Metric } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import { countSeeds, type SeedRange, seedBatches } from "../io/seeds.js";
import { type EpisodeRow, NO_WAITING, PAUSED, TEACHER } from "../stats/rows.js";
import type { Experiment } from "./experiment.js";
import type { PlayJob } from "./jobs/play.js";
import type { Session } from "./session.js";

/** One policy on one schedule, to be played on every seed. */
export interface Cell {
  readonly arm: string;
  readonly policy: PolicySpec;
  readonly schedule: string;
  /** Set where the arm stands for several policies. */
  readonly model?: string;
}

export interface Played {
  /** By cell and then by seed. */
  readonly rows: EpisodeRow[];
  /** The arms that answered in chunks. */
  readonly chunking: ReadonlySet<string>;
  /** The counts that any episode had. */
  readonly counted: ReadonlySet<string>;
}

/** The most episodes in one run. Their rows stay in memory, at about this many bytes each. */
export const MAX_EPISODES = 4_000_000;
const BYTES_PER_EPISODE = 500;
/** Roughly what a bundled decider's episode takes on one thread. */
const MS_PER_EPISODE = 2;

export function cellsOf({ label, policies }: Arm, schedules: Iterable<string>): Cell[] {
  return policies.flatMap((policy) =>
    [...new Set(schedules)].map((schedule) => ({
      arm: label,
      policy,
      schedule,
      ...(policies.length > 1 && { model: formatPolicy(policy) }),
    })),
  );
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
export function batchesFor({ setup }: Experiment, { source }: PolicySpec, seeds: SeedRange): SeedRange[] {
  const builtIn =
    (isName(setup.scene.name) || /\.json$/i.test(setup.scene.name)) &&
    (isName(source) || fileOf(source)?.endsWith(".safetensors"));
  return seedBatches(seeds, builtIn ? 25 : 1);
}

/** Gives each seed its game: the lowest seed on which the reference policy, paused, meets the same observations. */
export async function findGames(session: Session, experiment: Experiment): Promise<Map<number, number>> {
  const { setup, teacher, arms, seeds } = experiment;
  const [arm, policy] = teacher ? [TEACHER, teacher] : [arms[0].label, arms[0].policies[0]];
  const inputs = batchesFor(experiment, policy, seeds).map((batch) => ({
    setup,
    arm,
    policy,
    schedule: PAUSED,
    seeds: batch,
    fingerprint: true,
  }));
  const outcomes = (await session.run<PlayJob>("play", inputs, "finding distinct games")).flat();
  const firstSeedOf = new Map<string | undefined, number>();
  return new Map(
    outcomes.map(({ fingerprint }, index) => {
      const seed = seeds.first + index;
      if (!firstSeedOf.has(fingerprint)) firstSeedOf.set(fingerprint, seed);
      return [seed, firstSeedOf.get(fingerprint) as number];
    }),
  );
}

/** The scene's own counts that a metric is made of. */
export function countsOfMetric({ count, per }: Metric): string[] {
  return (per === undefined ? [count] : [count, per]).filter(
    (name) => name !== "ticks" && name !== "decisions",
  );
}

/** A count that an episode lacks is 0, since a scene may mention a crash only when there is one. */
function completeCounts(names: readonly string[]): (counts: Counts) => Counts {
  const zeros = Object.fromEntries(names.map((name) => [name, 0]));
  return (counts) => (names.every((name) => Object.hasOwn(counts, name)) ? counts : { ...zeros, ...counts });
}

/** Plays every cell on every seed. A schedule that skips nothing reuses the episodes of `none`. */
export async function playCells(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
  gameOf: ReadonlyMap<number, number>,
  seeds = experiment.seeds,
): Promise<Played> {
  limitEpisodes(cells.length * countSeeds(seeds));
  const inputs: PlayJob["input"][] = [];
  const jobsByWork = new Map<string, number[]>();
  const jobsOfCell = cells.map(({ arm, policy, schedule: stated }) => {
    const schedule = /^iid:0%?$/.test(stated) ? NO_WAITING : stated;
    const work = JSON.stringify([policy, schedule]);
    const jobs =
      jobsByWork.get(work) ??
      batchesFor(experiment, policy, seeds).map(
        (batch) => inputs.push({ setup: experiment.setup, arm, policy, schedule, seeds: batch }) - 1,
      );
    jobsByWork.set(work, jobs);
    return jobs;
  });
  const outputs = await session.run<PlayJob>("play", inputs, "playing");

  const counted = new Set<string>();
  for (const outcomes of outputs)
    for (const { counts } of outcomes) for (const name in counts) counted.add(name);
  const complete = completeCounts([...counted, ...countsOfMetric(experiment.definition)]);
  const chunking = new Set<string>();
  const rows = cells.flatMap(({ arm, schedule, model }, cell) =>
    jobsOfCell[cell]
      .flatMap((job) => outputs[job])
      .map(({ ticks, decisions, counts, chunked }, index): EpisodeRow => {
        if (chunked) chunking.add(arm);
        const seed = seeds.first + index;
        return {
          arm,
          schedule,
          seed,
          game: gameOf.get(seed) ?? seed,
          ticks,
          decisions,
          counts: complete(counts),
          ...(model && { model }),
        };
      }),
  );
  return { rows, chunking, counted };
}
