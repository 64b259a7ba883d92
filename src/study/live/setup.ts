// What `live` checks and works out before the clock starts.
import { checkShare } from "../../catalog/margin.js";
import { DOOM_COUNTS } from "../../doom/scenes.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds } from "../../io/seeds.js";
import { NO_WAITING, totalOf } from "../../stats/rows.js";
import type { Entrant } from "../../stats/runs.js";
import { seenIn } from "../../stats/scale.js";
import { countsOfMetric, findGames, playCells } from "../experiment/cells.js";
import { type Experiment, prepareExperiment } from "../experiment/experiment.js";
import { experimentOptions } from "../experiment/options.js";
import type { Session } from "../run/session.js";
import { type LiveArm, planArms } from "./arms.js";
import { type CheckedLiveOptions, liveOptions } from "./options.js";

/** Their recordings stay in memory. One lane would take a week to play this many games of defend-the-center. */
const MAX_LIVE_EPISODES = 20_000;
const VIZDOOM_COUNTS: readonly string[] = [...DOOM_COUNTS, "reward"];

export interface LiveSetup {
  /** Its plan has the options of `live` alone. */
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
  { definition, arms }: Experiment,
  { engine, baseline }: CheckedLiveOptions,
  counted: ReadonlySet<string>,
): void {
  for (const count of countsOfMetric(definition)) {
    if (!counted.has(count)) throw new InputError(`--metric: the scene has no count "${count}".`);
    if (engine === "vizdoom" && !VIZDOOM_COUNTS.includes(count)) {
      throw new InputError(`--metric: ViZDoom does not report "${count}". Choose another, or use the twin.`);
    }
  }
  if (baseline !== undefined && !arms.some(({ label }) => label === baseline)) {
    throw new InputError(`--baseline: "${baseline}" is not among the policies. Add it with --policy.`);
  }
}

export async function prepareLive(session: Session, options: CheckedLiveOptions): Promise<LiveSetup> {
  const { runs, impose } = options;
  const schedule = impose ?? NO_WAITING;
  const experiment = await prepareExperiment(session, "live", {
    ...experimentOptions.parse({}),
    ...options,
    schedule: [schedule],
  });
  const { seeds, facts, plan } = experiment;
  const { arms, policies } = planArms(experiment, impose);
  const episodes = runs * arms.length * countSeeds(seeds);
  if (episodes > MAX_LIVE_EPISODES) {
    throw new InputError(
      `This run has ${episodes} live episodes, and the limit is ${MAX_LIVE_EPISODES}. Use fewer ` +
        "--seeds, --runs or policies.",
    );
  }
  const gameOf = await findGames(session, experiment);
  const [{ arm, seat }] = arms;
  // The emulated teacher tells how long an episode lasts, and which counts it has.
  const { rows, counted } = await playCells(
    session,
    experiment,
    [{ arm, policy: seat.policy, schedule }],
    gameOf,
  );
  checkAnalysis(experiment, options, counted);
  checkShare(experiment.definition, experiment.givenMargin, seenIn(rows, experiment.definition));
  const stated = Object.entries(plan.options).filter(([key]) => key in liveOptions.shape);
  return {
    experiment: { ...experiment, plan: { ...plan, options: Object.fromEntries(stated) } },
    arms,
    policies,
    gameOf,
    episodes,
    episodeMs: (totalOf(rows, "ticks") / rows.length) * facts.tickMs,
  };
}
