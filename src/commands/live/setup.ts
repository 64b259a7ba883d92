// What `live` checks and works out before the clock starts.

import { accessSync, constants, mkdirSync } from "node:fs";
import { z } from "zod";
import { DOOM_COUNTS } from "../../doom/scenes.js";
import { countsOfMetric } from "../../experiment/count-checks.js";
import { checkBaseline, type Experiment } from "../../experiment/experiment.js";
import { checkShare } from "../../experiment/metric.js";
import { baselineOption, experimentOptions, metricOptions, sceneOptions } from "../../experiment/options.js";
import { findGames, playTrials } from "../../experiment/play-trials.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { withFileError } from "../../io/files.js";
import { codedError, InputError, option } from "../../io/input-error.js";
import { countSeeds } from "../../io/seeds.js";
import type { RunContext } from "../../run/context.js";
import { folderForFiles } from "../../run/context.js";
import { flag, textFlag, wholeFlag } from "../../run/options.js";
import type { Session } from "../../run/session.js";
import { NO_WAITING, totalOf } from "../../stats/rows.js";
import type { Entrant } from "../../stats/runs.js";
import { seenIn } from "../../stats/scale.js";
import { type LiveArm, planArms } from "./arms.js";

/** These are for a Python scene alone. */
export const controllerRules = sceneOptions.omit({ scene: true }).extend({
  observationDelay: sceneOptions.shape.observationDelay.unwrap().optional(),
});

export const liveOptions = experimentOptions
  .pick({ scene: true, policy: true, teacher: true, seeds: true })
  .extend({
    runs: wholeFlag("<count>", "how often every policy plays every seed", 1, 1000).default(1),
    impose: textFlag("<spec>", "make the teacher and every policy keep to this schedule, such as iid:8%"),
    requests: textFlag(
      "<settings>",
      "how a Python scene's controller sends requests: any of inflight=3, overtake=1, pad=60ms and timeout=200ms",
    ),
    ...controllerRules.shape,
    lanes: wholeFlag(
      "<count>",
      "episodes at once, if they pass a calibration against solo play",
      1,
      64,
    ).default(1),
    engine: flag(
      "<name>",
      "for Doom scenes: twin, which is tickgap's simulation, or your own vizdoom through --python",
      z.enum(["twin", "vizdoom"]).default("twin"),
    ),
    ...metricOptions.shape,
    baseline: baselineOption,
  });

export type LiveOptions = z.input<typeof liveOptions>;
export type CheckedLiveOptions = z.output<typeof liveOptions>;

/** Their recordings stay in memory. One lane would take a week to play this many games of defend-the-center. */
const MAX_LIVE_EPISODES = 20_000;
const VIZDOOM_COUNTS: readonly string[] = [...DOOM_COUNTS, "reward"];

export interface LiveSetup {
  readonly experiment: Experiment;
  readonly arms: readonly LiveArm[];
  readonly policies: readonly Entrant[];
  readonly gameOf: ReadonlyMap<number, number>;
  readonly episodes: number;
  /** How long one is expected to last. */
  readonly episodeMs: number;
}

/** Refuses now what would otherwise come to light only after all the play. */
function checkAnalysis(
  experiment: Experiment,
  { engine, baseline }: CheckedLiveOptions,
  counted: ReadonlySet<string>,
): void {
  for (const count of countsOfMetric(experiment.definition)) {
    if (!counted.has(count)) throw new InputError(`the scene has no count "${count}".`, option("metric"));
    if (engine === "vizdoom" && !VIZDOOM_COUNTS.includes(count)) {
      throw new InputError(
        `ViZDoom does not report "${count}". Choose another, or use the twin.`,
        option("metric"),
      );
    }
  }
  checkBaseline(experiment, baseline);
}

export function limitLiveEpisodes(episodes: number): void {
  if (episodes <= MAX_LIVE_EPISODES) return;
  throw codedError(
    "over-limit",
    `This run has ${episodes} live episodes, and the limit is ${MAX_LIVE_EPISODES}. Use fewer --seeds, --runs or policies.`,
  );
}

export function openRecordingFolder(context: RunContext): void {
  const folder = folderForFiles(context);
  withFileError("write to", folder, () => {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  });
}

export async function prepareLive(session: Session, options: CheckedLiveOptions): Promise<LiveSetup> {
  const { runs, impose } = options;
  const unfit = ["requests", ...Object.keys(controllerRules.shape)].find(
    (name) => Object(options)[name] !== undefined,
  );
  if (unfit) throw new InputError("live takes it only for a Python scene.", option(unfit));
  const experiment = await prepareExperiment(session, "live", options, { schedule: [impose ?? NO_WAITING] });
  const {
    seeds,
    facts,
    schedules: [schedule],
  } = experiment;
  const { arms, policies } = planArms(experiment, impose === undefined ? undefined : schedule);
  const episodes = runs * arms.length * countSeeds(seeds);
  limitLiveEpisodes(episodes);
  const gameOf = await findGames(session, experiment);
  const [{ arm, player }] = arms;
  // The emulated teacher tells how long an episode lasts, and which counts it has.
  const { rows, counted } = await playTrials(
    session,
    experiment,
    [{ arm, policy: player.policy, schedule }],
    gameOf,
  );
  checkAnalysis(experiment, options, counted);
  checkShare(experiment.definition, experiment.givenMargin, seenIn(rows, experiment.definition));
  return {
    experiment,
    arms,
    policies,
    gameOf,
    episodes,
    episodeMs: (totalOf(rows, "ticks") / rows.length) * facts.tickMs,
  };
}
