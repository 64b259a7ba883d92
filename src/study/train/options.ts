import { z } from "zod";
import { DEFAULT_SCHEDULE } from "../../catalog/schedule-spec.js";
import { CONVEYOR } from "../../conveyor/scene.js";
import { RECIPE } from "../../decider/fit.js";
import type { ModelMetadata } from "../../decider/model.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, formatSeeds, MAX_SEED, parseSeeds } from "../../io/seeds.js";
import { type SceneOptions, sceneOptions } from "../experiment/options.js";
import { listOption, parseOptions, wholeOption } from "../run/options.js";

/** The games and the recipe that `train` learns from. */
export interface TrainOptions extends SceneOptions {
  /** A policy to imitate, in place of the scene's teacher. */
  readonly teacher?: string;
  /** Which of the scene's sentences the decider reads. The default is its first. */
  readonly sentence?: string;
  /** The teacher's paused games, by default `700000..700299` (30 on the conveyor). Further games take the next seeds. */
  readonly seeds?: string;
  /** Draws the first weights and the batches. The default is 31. */
  readonly trainingSeed?: number;
  /** Steps of Adam in each training, up to 10 million. The default is 2,500. */
  readonly steps?: number;
  /** Rounds of DAgger, up to 100. The default is 0, or 2 with `volumeControl`. */
  readonly daggerRounds?: number;
  /** Games in each round. The default is 60. */
  readonly daggerGames?: number;
  /** The schedule on which the decider plays in those rounds. The default is `iid:8%`. */
  readonly schedule?: string;
  /** Replaces the rounds' rows by exactly as many from new teacher games: the paper's control M. */
  readonly volumeControl?: boolean;
}

const MAX_GAMES = 100_000;

const trainOptions = sceneOptions.extend({
  teacher: z.string().min(1).optional(),
  sentence: z.string().min(1).optional(),
  seeds: z.string().optional(),
  trainingSeed: wholeOption(0, MAX_SEED).default(RECIPE.trainingSeed),
  steps: wholeOption(1, 10_000_000).default(RECIPE.steps),
  daggerRounds: wholeOption(0, 100).optional(),
  daggerGames: wholeOption(1, MAX_GAMES).optional(),
  schedule: listOption.refine((list) => list.length === 1, "train takes one schedule.").optional(),
  volumeControl: z.boolean().default(false),
});

type Defaulted = "seeds" | "daggerRounds" | "daggerGames" | "schedule";
export type TrainSettings = Omit<z.output<typeof trainOptions>, Defaulted> &
  Required<Pick<TrainOptions, Defaulted>>;

/** The options, checked and with their defaults. */
export function parseTrainOptions(options: TrainOptions): TrainSettings {
  const { daggerRounds, daggerGames, schedule, ...rest } = parseOptions(trainOptions, options);
  const onConveyor = rest.scene === CONVEYOR;
  const seeds = parseSeeds(rest.seeds ?? (onConveyor ? "700000..700029" : "700000..700299"));
  if (countSeeds(seeds) < 3 || countSeeds(seeds) > MAX_GAMES) {
    throw new InputError(
      `--seeds: expected 3 to ${MAX_GAMES} games, since validation and calibration need their own, ` +
        `but found ${countSeeds(seeds)}.`,
    );
  }
  if (onConveyor && (daggerRounds || rest.volumeControl)) {
    throw new InputError(
      "DAgger adds nothing on the conveyor, where no decision changes the parts that follow.",
    );
  }
  if (rest.volumeControl && daggerRounds === 0) {
    throw new InputError("--volume-control matches the rows of DAgger's rounds, so it needs at least one.");
  }
  if (!rest.volumeControl && daggerRounds === undefined && (schedule || daggerGames)) {
    throw new InputError(
      `${schedule ? "--schedule" : "--dagger-games"} applies to DAgger's rounds, and the teacher's ` +
        "own games are paused. Add --dagger-rounds 2.",
    );
  }
  return {
    ...rest,
    seeds: formatSeeds(seeds),
    daggerRounds: daggerRounds ?? (rest.volumeControl ? 2 : 0),
    daggerGames: daggerGames ?? 60,
    schedule: schedule?.[0] ?? DEFAULT_SCHEDULE,
  };
}

/** What a model's file says of its training: the fixed recipe, and each option that can change the weights. */
export function recipeOf(settings: TrainSettings): ModelMetadata["recipe"] {
  const { trainingSeed, steps, seeds, teacher, tick, idle, observationDelay, daggerRounds } = settings;
  const { daggerGames, schedule, lag, onSkip, volumeControl } = settings;
  const imitation = { trainingSeed, steps, seeds, teacher, tick, idle, observationDelay, daggerRounds };
  const rounds = daggerRounds > 0 && { daggerGames, schedule, lag, onSkip, volumeControl };
  // Through JSON, which drops the options that were not given.
  return JSON.parse(JSON.stringify({ ...RECIPE, ...imitation, ...rounds }));
}
