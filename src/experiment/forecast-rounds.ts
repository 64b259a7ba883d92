// Trains a forecaster in rounds. Each plays the policy with the latest one, and learns from all that has been played.

import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { createRandom } from "../engine/random.js";
import { Experience, type Transitions } from "../forecaster/experience.js";
import type { Forecaster } from "../forecaster/model.js";
import { parseForecaster, serializeForecaster } from "../forecaster/model-file.js";
import { readBytes, writeAtomically } from "../io/files.js";
import { InputError, option } from "../io/input-error.js";
import { formatSeeds, type SeedRange, seedBatches } from "../io/seeds.js";
import { formatPolicy } from "../loaders/arms.js";
import { flushSignals } from "../run/interruptible.js";
import type { Session } from "../run/session.js";
import { sum } from "../stats/moments.js";
import { conditionOf } from "../stats/rows.js";
import { Scores } from "../stats/scores.js";
import type { Experiment } from "./experiment.js";
import { exploreJob, forecastFactsJob } from "./explore-job.js";
import { pausedOf, type Trial } from "./trial.js";
import { rowsOfTrials } from "./trial-rows.js";

export interface Training {
  /** The policy, without a forecaster, on the schedule and by the rules that it is to be trained for. */
  readonly trial: Trial;
  readonly rollout?: number;
  /** The most ticks that training may play. */
  readonly ticks: number;
  readonly trainingSeed: number;
  /** Holds each round's forecaster. One that is there already is not trained again. */
  readonly folder: string;
}

export interface Round {
  /** Ticks played so far. */
  readonly ticks: number;
  /** The score on the validation seeds. */
  readonly score: number;
  /** The forecast's error, as a share of the error of using the late observation unchanged. */
  readonly errorShare: number | null;
}

export interface Trained {
  readonly model: Forecaster;
  readonly rounds: readonly Round[];
  /** The round that scored best, counted from 1. */
  readonly keptRound: number;
  readonly stop: "recovered" | "exact" | "no-progress" | "ticks" | "rounds";
  /** The parts of an observation that are not numeric. */
  readonly passedThrough: readonly string[];
}

export const USUAL_TRAINING_TICKS = 600_000;
const MOST_ROUNDS = 8;
/** The first episodes have no delay and much noise. Later ones have the forecaster and a little. */
const NOISE = { first: 0.1, later: 0.03 };
const TICKS_PER_ROUND = 32_000;
const VALIDATION = { ticks: 16_000, leastSeeds: 16, mostSeeds: 64 };
/** Training is done once two rounds in a row recover this share of the loss, on average. */
const ENOUGH_SHARE = 0.985;
/** Training also stops once `errorShare` is below this, since the remaining loss then has another cause. */
const EXACT_SHARE = 0.005;
/** It also stops after `PATIENCE` rounds in a row that do not beat the best by `LEAST_PROGRESS` of the loss. */
const [PATIENCE, LEAST_PROGRESS] = [3, 0.01];
const CLEARLY_LESS = 0.93;
/** A larger network than this gets fewer steps, so that a round takes about as long. */
const USUAL_WEIGHTS = 60_000;
/** Episodes in one job of a batched policy. A fixed number, since it changes a network's last bits. */
const BATCH = 8;
const FIRST_SEED = 2_000_000_000;
const SEEDS_PER_TRAINING = 1_000_000;
export const MOST_TRAINING_SEED = 2000;

/** Later rounds have more to learn from, and go on for longer at a lower rate. */
function effortIn(round: number, ticks: number, weights: number): { steps: number; peakRate: number } {
  return {
    steps: Math.ceil(Math.min(10_000, 1500 * round, 500 + ticks / 8) * Math.min(1, USUAL_WEIGHTS / weights)),
    peakRate: Math.max(0.003, 0.012 / round),
  };
}

export function roundFile(folder: string, round: number): string {
  return join(folder, `forecaster-round-${round}.safetensors`);
}

export function removeRoundFiles(folder: string): void {
  for (let round = 1; round <= MOST_ROUNDS; round++) rmSync(roundFile(folder, round), { force: true });
}

export function trainingSeedsOf(trainingSeed: number): SeedRange {
  const first = FIRST_SEED + trainingSeed * SEEDS_PER_TRAINING;
  return { first, last: first + SEEDS_PER_TRAINING - 1 };
}

/** Plays the episodes of one training, and keeps count of their ticks. */
class EpisodeBudget {
  ticks = 0;
  /** The longest episode so far, by which the cost of further ones is judged. */
  longest = 1;

  constructor(
    private readonly session: Session,
    private readonly experiment: Experiment,
    private readonly mostTicks: number,
    public nextSeed: number,
  ) {}

  /** How many more episodes fit in the budget, even if all are as long as the longest. */
  get room(): number {
    return Math.floor((this.mostTicks - this.ticks) / this.longest);
  }

  takeSeeds(count: number): SeedRange {
    this.nextSeed += count;
    return { first: this.nextSeed - count, last: this.nextSeed - 1 };
  }

  async play(
    trial: Trial,
    seeds: SeedRange,
    noise: number,
  ): Promise<{ score: number; episodes: Transitions[] }> {
    const { session, experiment } = this;
    const { setup, facts, batchSizes, definition } = experiment;
    const { arm, policy, schedule } = trial;
    const size = facts.lanes ?? (batchSizes.has(policy.source) ? BATCH : undefined);
    const inputs = seedBatches(seeds, size ?? Math.ceil(1000 / Math.max(100, this.longest))).map((batch) => ({
      ...{ setup: { ...setup, rules: { ...setup.rules, ...trial.rules } }, arm, policy, schedule },
      ...{ seeds: batch, noise, together: size !== undefined },
    }));
    const outcomes = (await session.run(exploreJob, inputs)).flat();
    for (const { ticks } of outcomes)
      [this.ticks, this.longest] = [this.ticks + ticks, Math.max(this.longest, ticks)];
    const { rows } = rowsOfTrials({ ...experiment, seeds }, [trial], [outcomes], new Map());
    const score = new Scores(rows, definition).of(arm, conditionOf(rows[0]))?.value as number;
    return { score, episodes: outcomes.map(({ transitions }) => transitions) };
  }

  /** Plays fresh seeds until they add up to about `ticks`. It leaves room in the budget for `spare` more episodes. */
  async gather(trial: Trial, ticks: number, noise: number, spare: number): Promise<Transitions[]> {
    const [before, episodes] = [this.ticks, [] as Transitions[]];
    // Episodes that fail at once teach little, so there is a limit to their number too.
    while (this.ticks - before < ticks && this.room > spare && episodes.length < 500) {
      const usual = episodes.length > 0 ? (this.ticks - before) / episodes.length : this.longest;
      const wanted = BATCH * Math.ceil((ticks - this.ticks + before) / usual / BATCH);
      const count = Math.min(Math.max(wanted, this.experiment.facts.lanes ?? 0), this.room - spare, 500);
      episodes.push(...(await this.play(trial, this.takeSeeds(count), noise)).episodes);
    }
    return episodes;
  }
}

export async function trainForecaster(
  session: Session,
  experiment: Experiment,
  training: Training,
): Promise<Trained> {
  const { trial, rollout, trainingSeed, folder } = training;
  const { setup, facts, definition } = experiment;
  const { signal, onProgress } = session.context;
  const { identity, delayTicks } = await session.runAfresh(forecastFactsJob, {
    setup,
    schedule: trial.schedule,
  });
  const { first } = trainingSeedsOf(trainingSeed);
  const episodeBudget = new EpisodeBudget(session, experiment, training.ticks, first);
  const [paused] = pausedOf([trial]);
  onProgress?.({ activity: "training a forecaster", done: 0, total: MOST_ROUNDS });
  const opening = await episodeBudget.play(paused, episodeBudget.takeSeeds(1), NOISE.first);

  // A small budget goes to about three rounds, each with as many ticks of validation as of fresh episodes.
  const wanted = Math.max(
    VALIDATION.leastSeeds,
    Math.min(Math.round(VALIDATION.ticks / episodeBudget.longest), VALIDATION.mostSeeds),
  );
  const count = Math.min(wanted, Math.floor(episodeBudget.room / 8));
  if (count < 1)
    throw new InputError(
      `an episode has ${episodeBudget.longest} ticks, so training needs at least ${9 * episodeBudget.longest}.`,
      option("ticks"),
    );
  const seeds = episodeBudget.takeSeeds(count);
  const [best, worst] = [
    await episodeBudget.play(paused, seeds, 0),
    await episodeBudget.play(trial, seeds, 0),
  ];
  const quota = (round: number): number => Math.min(TICKS_PER_ROUND, training.ticks / 8, 8000 * (round + 1));
  const noisy = await episodeBudget.gather(paused, quota(0), NOISE.first, count);
  const experience = new Experience([...opening.episodes, ...best.episodes, ...worst.episodes, ...noisy]);

  const { observation, action, choices, ...vectors } = experience.basis;
  const recipe = {
    policy: formatPolicy({ ...trial.policy, source: basename(trial.policy.source) }),
    trainingSeed,
    ticks: training.ticks,
    rollout: rollout ?? 0,
  };
  const modelOf = (layers: Forecaster["layers"]): Forecaster => ({
    ...vectors,
    layers,
    about: {
      scene: identity,
      tickMs: facts.tickMs,
      delayTicks,
      observation,
      action,
      choices,
      seeds: formatSeeds({ first, last: episodeBudget.nextSeed - 1 }),
      recipe,
    },
  });
  const sign = definition.better === "higher" ? 1 : -1;
  const loss = Math.max(0, sign * (best.score - worst.score));
  // An undefined score, as of a ratio with nothing to divide by, is the worst.
  const gainOf = ({ score }: Round): number =>
    Number.isNaN(score) ? -Number.MAX_VALUE : sign * (score - worst.score);
  const [rounds, layersByRound]: [Round[], Forecaster["layers"][]] = [[], []];
  let stop: Trained["stop"] | undefined;
  for (let round = 1, helpedAt = 1; !stop; round++) {
    const path = roundFile(folder, round);
    const layers = existsSync(path)
      ? parseForecaster(readBytes(path), path).layers
      : await experience.fit(
          layersByRound.at(-1),
          effortIn(round, episodeBudget.ticks, experience.weights),
          createRandom(first + round, "forecaster"),
          () => flushSignals(signal),
        );
    if (!existsSync(path)) writeAtomically(path, serializeForecaster(modelOf(layers)));
    const cured = { ...trial, policy: { ...trial.policy, forecast: path, ...(rollout && { rollout }) } };
    const { score, episodes } = await episodeBudget.play(cured, seeds, 0);
    const latest = {
      ticks: episodeBudget.ticks,
      score,
      errorShare: experience.errorShare(modelOf(layers), episodes),
    };
    // Scores are noisy, so a forecast that is clearly more accurate counts as progress too.
    const isBetter = rounds.every((earlier) => gainOf(latest) > gainOf(earlier) + LEAST_PROGRESS * loss);
    if (
      isBetter ||
      rounds.every(({ errorShare }) => (latest.errorShare ?? 1) < CLEARLY_LESS * (errorShare ?? 0))
    )
      helpedAt = round;
    rounds.push(latest);
    layersByRound.push(layers);
    onProgress?.({ activity: "training a forecaster", done: round, total: MOST_ROUNDS });

    if (round > 1 && sum(rounds.slice(-2).map(gainOf)) / 2 >= ENOUGH_SHARE * loss) stop = "recovered";
    else if (round > 1 && (latest.errorShare ?? 1) < EXACT_SHARE) stop = "exact";
    else if (round - helpedAt >= PATIENCE) stop = "no-progress";
    else if (round === MOST_ROUNDS) stop = "rounds";
    else if (episodeBudget.room < count) stop = "ticks";
    else
      experience.add([...episodes, ...(await episodeBudget.gather(cured, quota(round), NOISE.later, count))]);
  }
  // Of rounds that tie, the latest has learnt from the most.
  const kept = rounds.reduce((one, round, index) => (gainOf(round) >= gainOf(rounds[one]) ? index : one), 0);
  return {
    model: modelOf(layersByRound[kept]),
    rounds,
    keptRound: kept + 1,
    stop,
    passedThrough: opening.episodes[0].others,
  };
}
