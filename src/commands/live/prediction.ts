// The live score beside what the emulator predicts from the same latencies.

import type { RunOutcome } from "../../emulator/scene-runner.js";
import type { Timing } from "../../emulator/timeline.js";
import type { Experiment } from "../../experiment/experiment.js";
import type { Trial } from "../../experiment/trial.js";
import { rowsOfTrials } from "../../experiment/trial-rows.js";
import { InputError } from "../../io/input-error.js";
import { seedBatches } from "../../io/seeds.js";
import type { Session } from "../../run/session.js";
import type { Interval } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";
import type { FidelityFindings } from "../fidelity/check.js";
import { predictionJob } from "./job.js";
export interface Prediction {
  readonly live: Interval;
  readonly predicted: Interval;
  /** How much better the live score is. */
  readonly difference: Interval;
  /** False where the difference is significant and beyond the margin, and null with too few seeds for an interval. */
  readonly held: boolean | null;
  /** Where it did not hold, the likely reason. */
  readonly cause?: string;
}

/** One of a label's policies, with the signed gaps that its measured latencies amount to. */
export interface Measured extends Pick<Timing, "inflight" | "overtakes"> {
  readonly trial: Trial;
  readonly gaps: readonly number[];
}

const CORRELATED =
  "The latencies probably depend on the state or on the time within an episode, whereas the emulator draws them at random.";

/** `rows` are the label's live ones. `suspects` are causes that were seen, the likeliest first. */
export async function predict(
  session: Session,
  experiment: Experiment,
  measured: readonly Measured[],
  rows: readonly EpisodeRow[],
  suspects: readonly string[],
): Promise<Prediction> {
  const { setup, seeds, definition, unit } = experiment;
  const [{ arm }] = rows;
  if (!measured.every(({ gaps }) => gaps.some((gap) => gap > 0)))
    throw new InputError(
      `No answer of ${arm} arrived before its episodes ended, so there is nothing to predict from.`,
    );
  const outcomes: RunOutcome[][] = [];
  for (const { trial, ...requests } of measured) {
    const inputs = seedBatches(seeds, 10).map((batch) => ({
      setup,
      policy: trial.policy,
      seeds: batch,
      ...requests,
    }));
    outcomes.push((await session.run(predictionJob, inputs, "predicting")).flat());
  }
  const trials = measured.map(({ trial }) => ({ ...trial, variant: "predicted" }));
  const emulated = rowsOfTrials(
    experiment,
    trials,
    outcomes,
    new Map(rows.map(({ seed, game }) => [seed, game])),
  ).rows;
  const scores = new Scores(
    [...rows.map((row) => ({ ...row, variant: "live" })), ...emulated],
    definition,
    unit,
  );
  const [live, predicted] = ["live", "predicted"].map((variant) => scores.of(arm, variant) as Statistic);
  const difference = (scores.lead(live, predicted) as Statistic).interval();
  const { estimate, low, high } = difference;
  const held =
    low === null || high === null
      ? estimate === 0 || null
      : (low <= 0 && high >= 0) || Math.abs(estimate ?? 0) <= (definition.margin ?? 0);
  return {
    live: live.interval(),
    predicted: predicted.interval(),
    difference,
    held,
    ...(held === false && { cause: suspects[0] ?? CORRELATED }),
  };
}

/** What a failed gate says of a label's prediction. */
export function gateSuspects(
  label: string,
  { policies, mismatches }: Pick<FidelityFindings, "policies" | "mismatches">,
): string[] {
  if (policies[label].passed) return [];
  return mismatches.some(({ policy, cause }) => policy === label && cause === "timing")
    ? ["The emulator does not reproduce the live episodes from their recorded timing, so check the lag."]
    : ["The policy or the scene does not repeat from its seed, or behaves differently on the wall clock."];
}
