import { existsSync, mkdtempSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import type { Metric } from "../../engine/metric.js";
import { periodTicksOf } from "../../engine/scene.js";
import { type SceneSummary, schedulesOf, summarizeScene } from "../../experiment/experiment.js";
import { forecastFactsJob } from "../../experiment/explore-job.js";
import {
  MOST_TRAINING_SEED,
  removeRoundFiles,
  type Trained,
  trainForecaster,
  trainingSeedsOf,
  USUAL_TRAINING_TICKS,
} from "../../experiment/forecast-rounds.js";
import { experimentOptions } from "../../experiment/options.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { TrialRunner } from "../../experiment/runner.js";
import { suiteOptions } from "../../experiment/suite.js";
import { pausedOf, trialsOf } from "../../experiment/trial.js";
import { type About, MAX_FORECAST_TICKS } from "../../forecaster/model.js";
import { parseForecaster, serializeForecaster } from "../../forecaster/model-file.js";
import { readBytes, unusedPath, writeAtomically } from "../../io/files.js";
import { codedError, InputError, option } from "../../io/input-error.js";
import { formatSeeds, seedsOverlap } from "../../io/seeds.js";
import { formatPolicy } from "../../loaders/arms.js";
import { defaultPolicy } from "../../loaders/bundled.js";
import type { RunContext } from "../../run/context.js";
import { flag, parseOptions, textFlag, wholeFlag, wholeOption } from "../../run/options.js";
import { EPISODES_FILE, RESULT_FILE } from "../../run/out-folder.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, PAUSED } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import type { Statistic } from "../../stats/statistic.js";

export const forecastOptions = suiteOptions.omit({ teacher: true, predict: true, unit: true }).extend({
  scene: experimentOptions.shape.scene,
  seeds: flag(
    "<first..last>",
    "the unseen seeds on which the result is scored",
    experimentOptions.shape.seeds,
  ),
  rollout: flag(
    "[count]",
    "plan this many actions for each request (default: the longest usual gap), at one policy call each",
    z.union([z.boolean(), wholeOption(1, MAX_FORECAST_TICKS)]).optional(),
  ),
  ticks: wholeFlag("<count>", "the most ticks that training may play", 1, 5_000_000).default(
    USUAL_TRAINING_TICKS,
  ),
  trainingSeed: wholeFlag(
    "<seed>",
    "draws the first weights, and chooses the seeds to learn from",
    0,
    MOST_TRAINING_SEED,
  ).default(1),
  out: textFlag("<file>", "where to save the forecaster (default: a new forecaster.safetensors)"),
});
export type ForecastOptions = z.input<typeof forecastOptions>;

/** A trained forecaster, and what it gains on seeds that it did not learn from. */
export interface ForecastResult extends Result, SceneSummary, Sample, Omit<Trained, "model"> {
  readonly metric: string;
  readonly definition: Metric;
  readonly label: string;
  readonly schedule: string;
  /** The spec that plays the result. */
  readonly policy: string;
  readonly file: string;
  readonly delayTicks: number;
  /** The schedule's longest usual gap. */
  readonly longestGap: number;
  readonly rollout?: number;
  readonly trainedOn: string;
  readonly paused: Interval;
  readonly before: Interval;
  readonly after: Interval;
  /** From `paused` to `before`, from `before` to `after`, and from `paused` to `after`. */
  readonly loss: Interval;
  readonly gain: Interval;
  readonly remainingLoss: Interval;
  /** The gain as a share of the loss. Null where there is no loss. */
  readonly recovered: number | null;
  readonly rows: readonly EpisodeRow[];
}

function refuseTaken(file: string): never {
  throw codedError(
    "would-overwrite",
    `${file} exists, and is not the forecaster that these options train. Choose another, or delete it.`,
    option("out"),
  );
}

/** The same command may be run again, as after a kill. Anything else is refused before the work. */
function checkFile(file: string, isSameRecipe: (about: About) => boolean): void {
  if (!existsSync(file)) return;
  const bytes = readBytes(file);
  try {
    if (isSameRecipe(parseForecaster(bytes, file).about)) return;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  refuseTaken(file);
}

async function runForecast(
  session: Session,
  { out: _, ...options }: z.output<typeof forecastOptions>,
  file: string,
  folder: string,
): Promise<Omit<ForecastResult, "version" | "plan">> {
  const { ticks, trainingSeed } = options;
  const experiment = await prepareExperiment(session, "forecast", options, { leavesTeacherOut: true });
  const { arms, setup, facts, seeds, metric, definition } = experiment;
  const [trial, ...others] = arms.flatMap((arm) => trialsOf(arm, schedulesOf(arm, experiment)));
  if (others.length > 0) throw new InputError("forecast takes one policy and one schedule.");
  const unfit = (["forecast", "memory"] as const).find((name) => trial.policy[name]);
  if (unfit)
    throw new InputError(
      `give the policy without ${unfit}=, since a new forecaster goes before it.`,
      option("policy"),
    );
  if (seedsOverlap(seeds, trainingSeedsOf(trainingSeed)))
    throw codedError(
      "training-seeds",
      `training uses seeds from ${formatSeeds(trainingSeedsOf(trainingSeed))}. Evaluate on others.`,
      option("seeds"),
    );
  const { delayTicks, longestGap, inflight } = await session.runAfresh(forecastFactsJob, {
    setup,
    schedule: trial.schedule,
  });
  if (inflight > 1)
    throw new InputError(
      "a forecaster must know every action that is due, so it does not go with inflight=.",
      option("schedule"),
    );
  if (delayTicks < 1 || delayTicks > MAX_FORECAST_TICKS)
    throw new InputError(
      `a forecaster looks 1 to ${MAX_FORECAST_TICKS} ticks ahead, but the usual delay here is ${delayTicks}.`,
      option("schedule"),
    );
  const rollout =
    options.rollout === true
      ? Math.ceil(longestGap / periodTicksOf(facts))
      : options.rollout || trial.policy.rollout;
  checkFile(
    file,
    ({ recipe, ...about }) =>
      about.delayTicks === delayTicks &&
      recipe.trainingSeed === trainingSeed &&
      recipe.ticks === ticks &&
      recipe.rollout === (rollout ?? 0),
  );
  await session.begin(experiment.plan);

  const runner = new TrialRunner(session, [experiment]);
  const references = [...pausedOf([trial]), { ...trial, variant: "before" }];
  await runner.play(references);
  const { model, ...trained } = await trainForecaster(session, experiment, {
    trial,
    rollout,
    ticks,
    trainingSeed,
    folder,
  });
  const bytes = serializeForecaster(model);
  if (existsSync(file) && !readBytes(file).equals(bytes)) refuseTaken(file);
  writeAtomically(file, bytes);
  const policy = { ...trial.policy, forecast: file, ...(rollout && { rollout }) };
  const [rows] = await runner.play([...references, { ...trial, policy, variant: "after" }]);

  const scores = await session.compute(() => new Scores(rows, definition));
  const [paused, before, after] = [PAUSED, "before", "after"].map(
    (variant) => scores.of(trial.arm, variant) as Statistic,
  );
  const [loss, gain] = [scores.loss(paused, before), scores.lead(after, before)] as Statistic[];
  return {
    ...summarizeScene(experiment),
    ...{ metric, definition, ...scores.sample, label: trial.arm, schedule: trial.schedule.text },
    ...{ policy: formatPolicy(policy), file, delayTicks, longestGap, rollout, trainedOn: model.about.seeds },
    ...{ paused: paused.interval(), before: before.interval(), after: after.interval() },
    loss: loss.interval(),
    gain: gain.interval(),
    remainingLoss: (scores.loss(paused, after) as Statistic).interval(),
    recovered: loss.value > 0 ? gain.value / loss.value : null,
    ...trained,
    warnings: [...runner.warnings, ...sampleWarnings(scores)],
    rows,
  };
}

/**
 * Trains a small model of the scene, which lets a frozen policy answer for the state in which its answer will land. A run
 * that is killed goes on from its folder, which is `out` with `.unfinished` added.
 *
 * @example
 * const { after, policy } = await forecast({ scene: "arm.py", policy: "policy.py", schedule: "fixed:60ms", out: "arm.safetensors" });
 */
export async function forecast(
  options: ForecastOptions = {},
  context: RunContext = {},
): Promise<ForecastResult> {
  const checked = parseOptions(forecastOptions, options);
  checked.policy ??= defaultPolicy(checked.scene);
  if (context.queue !== undefined)
    throw new InputError("a forecaster is trained on this machine alone.", option("queue"));
  const file = checked.out ?? unusedPath(undefined, "forecaster.safetensors");
  const folder = context.isInMemory ? mkdtempSync(join(tmpdir(), "tickgap-")) : `${file}.unfinished`;
  try {
    const own = { ...context, out: context.isInMemory ? undefined : folder, report: undefined };
    const result = await Session.open(own, (session) => runForecast(session, checked, file, folder));
    removeRoundFiles(folder);
    for (const name of [RESULT_FILE, EPISODES_FILE]) rmSync(join(folder, name), { force: true });
    if (readdirSync(folder).length === 0) rmdirSync(folder);
    return result;
  } finally {
    if (context.isInMemory) rmSync(folder, { recursive: true, force: true });
  }
}
