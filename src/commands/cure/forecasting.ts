// The forecaster as a cure.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { forecastFactsJob } from "../../experiment/explore-job.js";
import {
  MOST_TRAINING_SEED,
  trainForecaster,
  trainingSeedsOf,
  USUAL_TRAINING_TICKS,
} from "../../experiment/forecast-rounds.js";
import type { Trial } from "../../experiment/trial.js";
import { MAX_FORECAST_TICKS } from "../../forecaster/model.js";
import { serializeForecaster } from "../../forecaster/model-file.js";
import { sha256, writeAtomically } from "../../io/files.js";
import { InputError, lastLineOf } from "../../io/input-error.js";
import { seedsOverlap } from "../../io/seeds.js";
import { sceneLoaderOf } from "../../loaders/scenes.js";
import { folderForFiles } from "../../run/context.js";
import type { OutputOf } from "../../run/job.js";
import { isAboveZero } from "../../stats/interval.js";
import { PAUSED, totalOf } from "../../stats/rows.js";
import type { Statistic } from "../../stats/statistic.js";
import type { Board, Case, Deployment } from "./board.js";
import { type Change, TODAY } from "./changes.js";
import { bestOfPart, combined, isCured, playMore } from "./search.js";

/** What became of a policy's forecaster: its file and what it cost, or why there is none. */
export type ForecasterOutcome =
  | { readonly file: string; readonly ticks: number; readonly trainedOn: string }
  | { readonly skipped: string };

/** Why a forecaster that might help cannot be trained in this run. */
function obstacle({ runner: { session, suite } }: Board, { today: { trials } }: Case): string | undefined {
  if (suite.length > 1) return "A forecaster learns one scene, so try tickgap forecast on each task.";
  if (trials.length > 1) return "A forecaster is trained for one policy, and this label has several.";
  if (session.context.queue !== undefined)
    return "A forecaster is trained on one machine, so try tickgap forecast.";
  return undefined;
}

/**
 * Trains a forecaster where one applies and no setting recovers the loss, and plays it alone and beside the other changes
 * that suit it. `mostTicks` is its budget, which by default is as many ticks as the cure has played so far.
 */
export async function tryForecaster(
  board: Board,
  own: Case,
  mostTicks?: number,
): Promise<ForecasterOutcome | undefined> {
  const { session, suite } = board.runner;
  const [{ setup }] = suite;
  const [trial] = own.today.trials;
  const factsOf = ({ schedule }: Trial): Promise<OutputOf<typeof forecastFactsJob>> =>
    session.runAfresh(forecastFactsJob, { setup, schedule });
  // The bundled worlds' observations are mostly lists of things, which are not forecast.
  const isApt = sceneLoaderOf(setup.scene).isCode && !trial.policy.forecast && !trial.policy.memory;
  if (mostTicks === 0 || !isApt || session.isStoredWork) return undefined;
  const loss = board.scores.lead(board.scoreOf(own, PAUSED), board.scoreOf(own, TODAY)) as Statistic;
  if (!isAboveZero(loss.interval()) || isCured(board, own, "setting")) return undefined;
  const { delayTicks, inflight } = await factsOf(trial);
  if (inflight > 1 || delayTicks < 1 || delayTicks > MAX_FORECAST_TICKS) return undefined;
  const skipped = obstacle(board, own);
  if (skipped) return { skipped };

  const played = totalOf(
    board.rows.filter(({ arm, sameAs }) => arm === own.label && !sameAs),
    "ticks",
  );
  const ticks = mostTicks ?? Math.min(played, USUAL_TRAINING_TICKS);
  const { out } = session.context;
  // In the output folder, an interrupted run finds its rounds again.
  const folder =
    out === undefined
      ? mkdtempSync(join(tmpdir(), "tickgap-"))
      : join(out, `forecaster-${board.cases.indexOf(own) + 1}.unfinished`);
  const trainingSeed = seedsOverlap(trainingSeedsOf(1), suite[0].seeds) ? MOST_TRAINING_SEED : 1;
  let outcome: Exclude<ForecasterOutcome, { skipped: string }>;
  try {
    const { model, rounds } = await trainForecaster(
      session,
      { ...suite[0], countsChanges: false },
      { trial, ticks, trainingSeed, folder },
    );
    const bytes = serializeForecaster(model);
    // Named by its content, so that it replaces nothing and the same run gives the same result.
    const name = `forecaster-${sha256(bytes).slice(0, 8)}.safetensors`;
    outcome = {
      file: join(folderForFiles(session.context), name),
      ticks: rounds[rounds.length - 1].ticks,
      trainedOn: model.about.seeds,
    };
    writeAtomically(outcome.file, bytes);
    session.attach(name, bytes);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { skipped: `No forecaster was trained: ${lastLineOf(error.what)}` };
  } finally {
    if (out === undefined || !session.context.signal?.aborted)
      rmSync(folder, { recursive: true, force: true });
  }

  const forecaster: Change = {
    ...{ name: "forecaster", part: "forecaster", effort: "forecaster" },
    takes: "Put the trained forecaster before the policy.",
    apply: (trials) =>
      trials.map((each) => ({ ...each, policy: { ...each.policy, forecast: outcome.file } })),
  };
  /** A change of schedule changes how far the forecaster must look. */
  const withDelays = async (others: readonly (readonly Change[])[]): Promise<Deployment[]> => {
    const deployments: Deployment[] = [];
    for (const deployment of combined(
      own,
      others.map((changes) => [...changes, forecaster]),
    )) {
      const { delayTicks: ahead } = await factsOf(deployment.trials[0]);
      const trials = deployment.trials.map((each) =>
        ahead === delayTicks ? each : { ...each, policy: { ...each.policy, ahead } },
      );
      if (ahead >= 1 && ahead <= MAX_FORECAST_TICKS) deployments.push({ ...deployment, trials });
    }
    return deployments;
  };
  await playMore(board, own, await withDelays([[]]));
  if (isCured(board, own, "forecaster")) return outcome;
  const [pad, waiting, client, speed] = (["pad", "waiting", "client", "speed"] as const).map((part) =>
    bestOfPart(board, own, part).slice(0, 1),
  );
  await playMore(board, own, await withDelays([pad, waiting, client, [...pad, ...waiting, ...client]]));
  if (!isCured(board, own, "hardware")) await playMore(board, own, await withDelays([speed]));
  return outcome;
}
