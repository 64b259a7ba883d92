import type { Operation } from "../../conveyor/belt.js";
import { intervalMs, lastTickMs } from "../../conveyor/line.js";
import { CAUSES, type Cause, COUNT_OF_COST } from "../../conveyor/tally.js";
import { limitEpisodes } from "../../experiment/play-trials.js";
import { countSeeds, type SeedRange, seedBatches } from "../../io/seeds.js";
import { type Arm, formatPolicy, SENTENCE_TEACHER_POLICY, TEACHER_POLICY } from "../../loaders/arms.js";
import { policyLoaderOf } from "../../loaders/policies.js";
import { jobOf } from "../../run/job.js";
import { probeOf } from "../../run/probe.js";
import type { Session } from "../../run/session.js";
import { NO_WAITING_SCHEDULE } from "../../schedules/schedules.js";
import { definedOrNull, type Interval } from "../../stats/interval.js";
import {
  type EpisodeRow,
  findCopies,
  groupBy,
  nameOfSide,
  SENTENCE_TEACHER,
  TEACHER,
  totalOf,
} from "../../stats/rows.js";
import type { Unit } from "../../stats/sample.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import { type Delay, isInstant } from "./inputs.js";
import { conveyorJob, type Wait } from "./job.js";

/** Policies crossed with delays, on one line. */
export interface Grid {
  readonly operation: Operation;
  readonly arms: readonly Arm[];
  readonly delays: readonly Delay[];
  readonly jitterMs: number;
  /** Of every policy that is not a bundled rule. */
  readonly roundTripMs: number;
  readonly seeds: SeedRange;
  readonly unit: Unit;
}

/** One policy at one delay. */
export interface ConveyorCell {
  readonly policy: string;
  /** Such as `380ms`, or a `latency:FILE` spec. */
  readonly delay: string;
  /** Null for a latency log. */
  readonly delayMs: number | null;
  readonly roundTripMs: number;
  /** Names the cell's episodes, and its entry in `splits`: the delay and any round trip, as in `380ms+3.7ms`. */
  readonly schedule: string;
  readonly costPerPart: Interval;
  /** What each cause adds to the cost per part. */
  readonly causes: Readonly<Record<Cause, number>>;
  readonly lateShare: number;
  /** Of the defective parts. */
  readonly escapeShare: number | null;
  readonly partsPerMinute: number;
  /** What waiting as long as this policy does costs the teacher. */
  readonly time: Interval | null;
  /** Null for the teacher itself, as is `interaction`. */
  readonly quality: Interval | null;
  readonly interaction: Interval | null;
}

const INSTANT: Wait = { delay: NO_WAITING_SCHEDULE, delayMs: 0, jitterMs: 0, roundTripMs: 0 };
/** About how many parts a bundled policy's job has. Users' policies may be slow, so each episode is a job. */
const PARTS_PER_JOB = 50_000;

const PARTS_PER_PROBE = 100;

export function roundTripOf(arm: Arm, grid: Grid): number {
  return isInstant(arm) ? 0 : grid.roundTripMs;
}

function waitsOf(arm: Arm, grid: Grid): Wait[] {
  return grid.delays.map((delay) => ({
    ...delay,
    jitterMs: grid.jitterMs,
    roundTripMs: roundTripOf(arm, grid),
  }));
}

function scheduleOf({ delay, roundTripMs }: Wait): string {
  return roundTripMs === 0 ? delay.text : `${delay.text}+${roundTripMs}ms`;
}

/** Every arm with no waiting and at each delay. Both teachers also wait as long as each arm does. */
function entriesOf(grid: Grid): (Arm & { readonly waits: readonly Wait[] })[] {
  const { arms } = grid;
  const allWaits = [
    ...new Map(arms.flatMap((arm) => waitsOf(arm, grid)).map((wait) => [scheduleOf(wait), wait])).values(),
  ];
  return [
    { label: TEACHER, policies: [TEACHER_POLICY], waits: [INSTANT, ...allWaits] },
    { label: SENTENCE_TEACHER, policies: [SENTENCE_TEACHER_POLICY], waits: allWaits },
    ...arms
      .filter(({ label }) => label !== TEACHER)
      .map((arm) => ({ ...arm, waits: [INSTANT, ...waitsOf(arm, grid)] })),
  ];
}

/** Each arm and schedule that will have rows. A grid with too many episodes is refused. */
export function planGrid(grid: Grid): { arm: string; schedule: string }[] {
  const entries = entriesOf(grid);
  const perSeed = entries.reduce((total, { policies, waits }) => total + policies.length * waits.length, 0);
  limitEpisodes(perSeed * countSeeds(grid.seeds));
  return entries.flatMap(({ label, waits }) =>
    waits.map((wait) => ({ arm: label, schedule: scheduleOf(wait) })),
  );
}

/** By the name of each arm and schedule, the first that is the same: all its answers are in time too, or all too late. */
function copiesIn(grid: Grid): Map<string, string | undefined> {
  const { line, belt, servers } = grid.operation;
  const constructionOf = ({ policies }: Arm, { delay, delayMs, jitterMs, roundTripMs }: Wait): unknown[] => {
    // NaN for a log, whose next request might be of any length.
    const spareMs = lastTickMs(line) - roundTripMs - (delayMs ?? Number.NaN);
    const neverQueues =
      servers === undefined || roundTripMs + (delayMs ?? 0) + jitterMs <= servers * intervalMs(line);
    if (belt === "waiting" || (spareMs >= jitterMs && neverQueues)) return [policies];
    return spareMs < -jitterMs ? ["too late"] : [policies, delay, roundTripMs];
  };
  const sides = entriesOf(grid).flatMap((entry) =>
    entry.waits.map((wait) => ({
      arm: entry.label,
      schedule: scheduleOf(wait),
      built: constructionOf(entry, wait),
    })),
  );
  const copies = grid.unit === "game" ? [] : findCopies(sides, ({ built }) => JSON.stringify(built));
  return new Map(sides.map((side, index) => [nameOfSide(side), copies[index]]));
}

/** Gives the run a probe for each policy that is users' code, and answers the first parts alike twice. */
export async function probeGrid(
  session: Session,
  { operation, arms, seeds: { first } }: Grid,
): Promise<void> {
  const short = { ...operation, parts: Math.min(operation.parts, PARTS_PER_PROBE) };
  for (const { label: arm, policies } of arms) {
    for (const policy of policies.filter((spec) => policyLoaderOf(spec).isCode)) {
      const input = { operation: short, arm, policy, waits: [INSTANT], seeds: { first, last: first } };
      const outputs = await session.run(conveyorJob, [input, input]);
      const [probe, again] = outputs.map((output) =>
        probeOf(formatPolicy(policy), jobOf(conveyorJob, input), output),
      );
      if (probe.hash === again.hash) session.addProbe(probe);
    }
  }
}

export async function playGrid(session: Session, grid: Grid): Promise<EpisodeRow[]> {
  const { operation, seeds } = grid;
  const copies = copiesIn(grid);
  const jobs = entriesOf(grid).flatMap(({ label, policies, waits }) =>
    policies.flatMap((policy) =>
      seedBatches(
        seeds,
        policy.loader === "bundled" ? Math.min(100, Math.ceil(PARTS_PER_JOB / operation.parts)) : 1,
      ).map((batch) => ({
        input: { operation, arm: label, policy, waits, seeds: batch },
        model: policies.length > 1 && { model: formatPolicy(policy) },
      })),
    ),
  );
  const inputs = jobs.map(({ input }) => input);
  const outputs = await session.run(conveyorJob, inputs, "running the line");
  return jobs.flatMap(({ input: { arm, waits, seeds: batch }, model }, job) =>
    waits.map(scheduleOf).flatMap((schedule, wait) =>
      outputs[job].map((outcomes, index): EpisodeRow => {
        const seed = batch.first + index;
        const sameAs = copies.get(nameOfSide({ arm, schedule }));
        return { arm, schedule, seed, game: seed, ...outcomes[wait], ...model, ...(sameAs && { sameAs }) };
      }),
    ),
  );
}

/** The schedules of the cells, in their order. */
export function gridSchedules(grid: Grid): string[] {
  return [...new Set(grid.arms.flatMap((arm) => waitsOf(arm, grid).map(scheduleOf)))];
}

/** The cells, by policy and then by delay. */
export function summarizeGrid(
  grid: Grid,
  rows: readonly EpisodeRow[],
  { splits }: SplitAnalysis,
): ConveyorCell[] {
  const { costs } = grid.operation.line;
  const rowsOfCell = groupBy(rows, ({ arm, schedule }) => `${arm}\n${schedule}`);
  return grid.arms.flatMap((arm) =>
    waitsOf(arm, grid).flatMap((wait) => {
      const schedule = scheduleOf(wait);
      const split = splits.find((other) => other.schedule === schedule);
      const own = arm.label === TEACHER ? undefined : split?.policies[arm.label];
      const total = (count: string): number =>
        totalOf(rowsOfCell.get(`${arm.label}\n${schedule}`) ?? [], count);
      const parts = total("parts");
      const causes = CAUSES.map((cause) => [cause, (costs[cause] * total(COUNT_OF_COST[cause])) / parts]);
      return {
        policy: arm.label,
        delay: wait.delay.text,
        delayMs: wait.delayMs,
        roundTripMs: wait.roundTripMs,
        schedule,
        costPerPart: (own?.scores ?? split?.teacher)?.onSchedule as Interval,
        causes: Object.fromEntries(causes),
        lateShare: total("late") / parts,
        escapeShare: definedOrNull(total("escapes") / total("defective")),
        partsPerMinute: (60_000 * parts) / total("durationMs"),
        time: split?.time ?? null,
        quality: own?.quality ?? null,
        interaction: own?.interaction ?? null,
      };
    }),
  );
}
