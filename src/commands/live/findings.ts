// From live episodes to figures.

import type { PlacedRecording } from "../../emulator/recording.js";
import { countsOfMetric } from "../../experiment/count-checks.js";
import type { Experiment } from "../../experiment/experiment.js";
import { completeCounts } from "../../experiment/trial-rows.js";
import type { OutputOf } from "../../run/job.js";
import { quantileSorted } from "../../stats/interval.js";
import { sum } from "../../stats/moments.js";
import { type EpisodeRow, groupBy } from "../../stats/rows.js";
import { type Entrant, type RunSplit, SKIP_RATIO_BAND, splitOverRuns } from "../../stats/runs.js";
import { adjustForSkips, type SkipAdjustment } from "../../stats/skip-adjustment.js";
import { splitRows } from "../../stats/split.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import type { LiveArm } from "./arms.js";
import type { liveJob } from "./job.js";
import { extentOf, skippedShareIn } from "./lanes.js";

export interface Turn extends Omit<OutputOf<typeof liveJob>, "recording">, PlacedRecording {
  readonly arm: LiveArm;
}

/** How one arm fared on the clock. */
export interface ArmTiming extends Entrant {
  readonly name: string;
  /** Its recordings, in the output folder. */
  readonly file: string;
  readonly episodes: number;
  readonly calls: number;
  readonly failedCalls: number;
  readonly skippedShare: number;
  /** Of every call, failed ones included, and without any imposed wait. */
  readonly latencyMs: Readonly<Record<"p50" | "p90" | "p99" | "max", number>>;
  /** With an imposed schedule: the share of decisions whose gap was the target's. */
  readonly adherence: number | null;
  /** For a controller: the shares of ticks that had no action due and that were late, and a tick's real length. */
  readonly loop?: { readonly waitedShare: number; readonly lateShare: number; readonly tickMs: number };
}

export interface LiveAnalysis extends SplitAnalysis {
  readonly arms: readonly ArmTiming[];
  /** By policy. */
  readonly overRuns: Readonly<Record<string, RunSplit>>;
  /** By schedule. */
  readonly skipAdjusted: Readonly<Record<string, SkipAdjustment | null>>;
  readonly rows: readonly EpisodeRow[];
}

/** The paper's own check of an imposed schedule. */
const LEAST_ADHERENCE = 0.9;

export function latencyQuantiles(latenciesMs: readonly number[]): ArmTiming["latencyMs"] {
  const sorted = Float64Array.from(latenciesMs).sort();
  const [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1].map((share) => quantileSorted(sorted, share));
  return { p50, p90, p99, max };
}

function timingOf(turns: readonly Turn[]): ArmTiming {
  const [{ arm, file, met }] = turns;
  const recordings = turns.map(({ recording }) => recording);
  const latencies = recordings.flatMap(({ latencyMs }) => latencyMs);
  return {
    name: arm.name,
    arm: arm.arm,
    schedule: arm.schedule,
    file,
    episodes: turns.length,
    calls: latencies.length,
    failedCalls: sum(recordings.map(({ failed = [] }) => failed.length)),
    skippedShare: skippedShareIn(recordings),
    latencyMs: latencyQuantiles(latencies),
    adherence: met === undefined ? null : sum(turns.map((turn) => turn.met ?? 0)) / latencies.length,
  };
}

export function timingWarnings(
  { name, calls, failedCalls, adherence }: ArmTiming,
  failure: string | undefined,
): string[] {
  const warnings = [];
  if (failedCalls > 0) {
    warnings.push(
      `${failedCalls} of ${calls} calls of ${name} failed, and brought no decision.${failure ? ` One said: ${failure}` : ""}`,
    );
  }
  if (adherence !== null && adherence < LEAST_ADHERENCE) {
    warnings.push(
      `${name} met the imposed schedule in only ${(100 * adherence).toFixed(1)}% of decisions: the ` +
        "policy is slower than it, or the machine is busy.",
    );
  }
  return warnings;
}

function skipWarnings(label: string, { skipMatch }: RunSplit): string[] {
  const runs = skipMatch.filter(({ flagged }) => flagged).map(({ run }) => run);
  if (runs.length === 0) return [];
  return [
    `The skip ratio of the teacher to ${label} is outside ${SKIP_RATIO_BAND.join(" to ")} in run ${runs.join(", ")}, so quality ` +
      "may include some cost of latency there. No episode is dropped. --impose gives both the same schedule.",
  ];
}

export function analyzeLive(
  { metric, definition, unit }: Experiment,
  turns: readonly Turn[],
  gameOf: ReadonlyMap<number, number>,
  policies: readonly Entrant[],
  baseline?: string,
): LiveAnalysis {
  const counted = new Set(turns.flatMap(({ recording }) => Object.keys(recording.counts)));
  const complete = completeCounts([...counted, ...countsOfMetric(definition)]);
  const rows = turns.map(({ arm: { arm, schedule, model }, recording }): EpisodeRow => {
    const { seed, run, counts } = recording;
    const game = gameOf.get(seed) ?? seed;
    return {
      arm,
      schedule,
      seed,
      game,
      ...extentOf(recording),
      counts: complete(counts),
      run,
      ...(model && { model }),
    };
  });
  const schedules = [...new Set(policies.map(({ schedule }) => schedule))];
  const analysis = splitRows(rows, {
    metric,
    definition,
    unit,
    policies: policies.map(({ arm }) => arm),
    schedules,
    baseline,
  });
  const arms = [...groupBy(turns, ({ arm }) => arm).values()].map(timingOf);
  const overRuns = splitOverRuns(
    rows,
    definition,
    policies,
    policies.find(({ arm }) => arm === baseline),
    unit,
  );
  const rowsOn = groupBy(rows, ({ schedule }) => schedule);
  return {
    ...analysis,
    arms,
    overRuns,
    skipAdjusted: Object.fromEntries(
      schedules.map((schedule) => [schedule, adjustForSkips(rowsOn.get(schedule) ?? [], definition, unit)]),
    ),
    warnings: [
      ...analysis.warnings,
      ...arms.flatMap((timing) =>
        timingWarnings(
          timing,
          turns.find(({ arm, failure }) => arm.name === timing.name && failure)?.failure,
        ),
      ),
      ...Object.entries(overRuns).flatMap(([label, split]) => skipWarnings(label, split)),
    ],
    rows,
  };
}
