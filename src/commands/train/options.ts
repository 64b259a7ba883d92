import { z } from "zod";
import { CONVEYOR } from "../../conveyor/scene.js";
import { RECIPE } from "../../decider/fit.js";
import { MAX_LAST_DECISIONS } from "../../decider/last-decisions.js";
import type { ModelMetadata } from "../../decider/model.js";
import { sceneOptions } from "../../experiment/options.js";
import { InputError, option } from "../../io/input-error.js";
import { countSeeds, formatSeeds, MAX_SEED, parseSeeds } from "../../io/seeds.js";
import { flag, listOption, parseOptions, switchFlag, textFlag, wholeFlag } from "../../run/options.js";
import { DEFAULT_SCHEDULE } from "../../schedules/schedules.js";

const MAX_GAMES = 100_000;
const IMITATION = { seeds: "700000..700299", steps: RECIPE.steps, daggerGames: 60 };
const HINDSIGHT = {
  seeds: "700000..700099",
  steps: 10_000,
  daggerRounds: 3,
  daggerGames: 100,
  lastDecisions: 2,
};

export const trainOptions = z.strictObject({
  teacher: textFlag("<policy>", "the policy to imitate (default: the scene's teacher)"),
  sentence: textFlag(
    "<style>",
    "which of the scene's sentences to read, such as ranked (default: its first)",
  ),
  seeds: textFlag(
    "<first..last>",
    `the teacher's games (default: ${IMITATION.seeds}, or 100 in hindsight, or 30 on the conveyor)`,
  ),
  trainingSeed: wholeFlag("<seed>", "draws the first weights and the batches", 0, MAX_SEED).default(
    RECIPE.trainingSeed,
  ),
  steps: wholeFlag(
    "<count>",
    `steps of Adam in each training (default: ${IMITATION.steps}, or ${HINDSIGHT.steps} in hindsight)`,
    1,
    10_000_000,
  ),
  hindsight: switchFlag("learn, on --schedule, what the teacher does in the state where each decision lands"),
  lastDecisions: wholeFlag(
    "<count>",
    `in hindsight: how many of its own decisions the decider reads (default: ${HINDSIGHT.lastDecisions})`,
    0,
    MAX_LAST_DECISIONS,
  ),
  labels: flag(
    "<state>",
    "in hindsight: landing, or observed as a control (default: landing)",
    z.enum(["landing", "observed"]).optional(),
  ),
  daggerRounds: wholeFlag(
    "<count>",
    `let the decider play on --schedule, add the teacher's labels, and retrain (default: 0, or ${HINDSIGHT.daggerRounds} in hindsight)`,
    0,
    100,
  ),
  labeller: textFlag("<policy>", "the policy that labels the states of those rounds (default: the teacher)"),
  thin: textFlag("<text>", "keep only one in ten of the rows whose sentence has this text"),
  daggerGames: wholeFlag(
    "<count>",
    `games in each round (default: ${IMITATION.daggerGames}, or ${HINDSIGHT.daggerGames} in hindsight)`,
    1,
    MAX_GAMES,
  ),
  schedule: flag(
    "<spec...>",
    `the one schedule of those rounds (default: ${DEFAULT_SCHEDULE})`,
    listOption.refine((list) => list.length === 1, "train takes one schedule.").optional(),
  ),
  volumeControl: switchFlag(
    "replace the rounds' rows by as many from new teacher games (default rounds: 2)",
  ).default(false),
  ...sceneOptions.shape,
});
export type TrainOptions = z.input<typeof trainOptions>;

export type TrainSettings = Omit<z.output<typeof trainOptions>, "schedule"> & {
  readonly seeds: string;
  readonly steps: number;
  readonly daggerRounds: number;
  readonly daggerGames: number;
  readonly schedule: string;
};

/** The options, checked and with their defaults. */
export function parseTrainOptions(options: TrainOptions): TrainSettings {
  const { daggerRounds, daggerGames, schedule, ...rest } = parseOptions(trainOptions, options);
  const onConveyor = rest.scene === CONVEYOR;
  const usual = rest.hindsight ? HINDSIGHT : IMITATION;
  const seeds = parseSeeds(rest.seeds ?? (onConveyor ? "700000..700029" : usual.seeds));
  if (!rest.hindsight && (rest.lastDecisions ?? rest.labels) !== undefined)
    throw new InputError("this goes with --hindsight.", option(rest.labels ? "labels" : "lastDecisions"));
  if (rest.hindsight && rest.volumeControl)
    throw new InputError(
      "it adds paused games, in which nothing lands late. Hindsight's controls are --last-decisions 0 and --labels observed.",
      option("volumeControl"),
    );
  if (countSeeds(seeds) < 3 || countSeeds(seeds) > MAX_GAMES) {
    throw new InputError(
      `expected 3 to ${MAX_GAMES} games, since validation and calibration need their own, ` +
        `but found ${countSeeds(seeds)}.`,
      option("seeds"),
    );
  }
  if (onConveyor && !rest.hindsight && (daggerRounds || rest.volumeControl)) {
    throw new InputError(
      "DAgger adds nothing on the conveyor, where no decision changes the parts that follow.",
    );
  }
  if (rest.labeller !== undefined && !(daggerRounds ?? (rest.hindsight || rest.volumeControl)))
    throw new InputError(
      "it labels DAgger's rounds, and there are none. Add --dagger-rounds 2.",
      option("labeller"),
    );
  if (rest.volumeControl && daggerRounds === 0) {
    throw new InputError("--volume-control matches the rows of DAgger's rounds, so it needs at least one.");
  }
  if (!rest.volumeControl && !rest.hindsight && daggerRounds === undefined && (schedule || daggerGames)) {
    throw new InputError(
      `${schedule ? "--schedule" : "--dagger-games"} applies to DAgger's rounds, and the teacher's ` +
        "own games are paused. Add --dagger-rounds 2, or --hindsight.",
    );
  }
  return {
    ...rest,
    seeds: formatSeeds(seeds),
    steps: rest.steps ?? usual.steps,
    ...(rest.hindsight && {
      lastDecisions: rest.lastDecisions ?? HINDSIGHT.lastDecisions,
      labels: rest.labels ?? "landing",
    }),
    daggerRounds: daggerRounds ?? (rest.hindsight ? HINDSIGHT.daggerRounds : rest.volumeControl ? 2 : 0),
    daggerGames: daggerGames ?? usual.daggerGames,
    schedule: schedule?.[0] ?? DEFAULT_SCHEDULE,
  };
}

/** What a model's file says of its training: the fixed recipe, and each option that can change the weights. */
export function recipeOf(settings: TrainSettings): ModelMetadata["recipe"] {
  const { trainingSeed, steps, seeds, teacher, tick, idle, period, observationDelay, daggerRounds } =
    settings;
  const { daggerGames, schedule, lag, onSkip, volumeControl, hindsight, lastDecisions, labels } = settings;
  const imitation = {
    trainingSeed,
    steps,
    seeds,
    teacher,
    thin: settings.thin,
    tick,
    idle,
    period,
    observationDelay,
    daggerRounds,
  };
  const rounds = (daggerRounds > 0 || hindsight) && {
    daggerGames,
    labeller: settings.labeller,
    schedule,
    lag,
    onSkip,
    volumeControl,
    hindsight,
    lastDecisions,
    labels,
  };
  // Through JSON, which drops the options that were not given.
  return JSON.parse(JSON.stringify({ ...RECIPE, ...imitation, ...rounds }));
}
