// The checks that play the first seed before a run.

import { isDeepStrictEqual } from "node:util";
import { isPaced } from "../emulator/client.js";
import { codedError } from "../io/input-error.js";
import { formatDuration } from "../io/quantities.js";
import { countSeeds, type SeedRange } from "../io/seeds.js";
import { type Arm, formatPolicy } from "../loaders/arms.js";
import { type PolicyLoader, policyLoaderOf } from "../loaders/policies.js";
import { sceneLoaderOf } from "../loaders/scenes.js";
import type { InputOf, OutputOf } from "../run/job.js";
import type { Session } from "../run/session.js";
import { NO_WAITING_SCHEDULE, resolveSchedule } from "../schedules/schedules.js";
import { sum } from "../stats/moments.js";
import { groupBy, PAUSED } from "../stats/rows.js";
import { refuseHiddenQueues } from "./chunks.js";
import { metricFault } from "./count-checks.js";
import type { Experiment } from "./experiment.js";
import { idleLimit } from "./floor.js";
import { idleJob, type Preflight, preflightJob, probeOfPreflight } from "./jobs.js";
import type { Setup } from "./loaded-arm.js";
import { limitEpisodes } from "./play-trials.js";
import { watchServers } from "./server-drift.js";
import type { Trial } from "./trial.js";

/** A run that is expected to take longer than this says so first. */
const LONG_RUN_MS = 30_000;
/** How long a fast policy is warmed up before its speed is measured. */
const WARM_UP_MS = 400;
const ADVICE =
  "tickgap also cannot check that its weights stay the same. Take all randomness from the seed, and keep no state from one episode to the next.";

/**
 * Plays the first seed twice with each policy that is users' code or plays in it. That loads whatever the code loads
 * only once it plays, and where the two episodes are equal it gives the run a probe. The outputs are by policy.
 */
export async function probeCode(
  session: Session,
  setup: Setup,
  arms: readonly Arm[],
  seeds: SeedRange,
  isTask = false,
): Promise<ReadonlyMap<string, Preflight>> {
  // A server is not called before the run has begun.
  const runsCode = ({ isCode, isServer }: PolicyLoader): boolean | undefined =>
    isCode || (sceneLoaderOf(setup.scene).isCode && !isServer);
  const own = arms.flatMap(({ label: arm, policies }) =>
    policies.flatMap((policy) =>
      runsCode(policyLoaderOf(policy)) ? { setup, arm, policy, schedule: NO_WAITING_SCHEDULE, seeds } : [],
    ),
  );
  const inputs = [...groupBy(own, ({ policy }) => formatPolicy(policy)).values()].map(([first]) => first);
  const outputs = await session.run(preflightJob, inputs);
  for (const [index, { repeats, outcome }] of outputs.entries()) {
    const probe = probeOfPreflight(inputs[index], outcome);
    if (repeats)
      session.addProbe(isTask ? { ...probe, name: `${probe.name} in ${setup.scene.name}` } : probe);
  }
  return new Map(inputs.map(({ policy }, index) => [formatPolicy(policy), outputs[index]]));
}

/** Drops the chunk statistics, which journals of version 1 lack. */
function asStored(key: string, value: unknown): unknown {
  return key === "chunks" ? undefined : value;
}

/**
 * Refuses to resume if the first episode differs from the journal's. The plan cannot hash a server's model, or what a
 * run of version 1 loaded.
 */
async function refuseDrift(
  session: Session,
  input: InputOf<typeof preflightJob>,
  probed?: Preflight,
): Promise<void> {
  const before = session.recall(preflightJob, input);
  if (!before?.repeats) return;
  const now = probed ?? (await session.runAfresh(preflightJob, input));
  if (!now.repeats || JSON.stringify(now.outcome, asStored) === JSON.stringify(before.outcome, asStored))
    return;
  throw codedError(
    "inputs-changed",
    `${formatPolicy(input.policy)} plays seed ${input.seeds.first} differently than when the run in ${session.context.out} began, so it or the scene ` +
      "has changed. Undo that, or choose another --out.",
  );
}

/** One policy's first seed, and how many episodes it has to play. */
type FirstEpisode = Preflight & { readonly input: InputOf<typeof preflightJob>; readonly episodes: number };

/** Announces a long run. The first episodes are played singly, so the estimate ignores what batching saves. */
async function announceLongRun(
  session: Session,
  firsts: readonly FirstEpisode[],
  { batchSizes, facts: { lanes = 1 } }: Experiment,
): Promise<void> {
  const total = (each: (first: FirstEpisode) => number, all = firsts): number =>
    sum(all.map((one) => one.episodes * each(one)));
  const durationMs = (all: readonly FirstEpisode[]): number =>
    total(({ episodeMs }) => episodeMs, all) / session.threads / lanes;
  if (!session.context.onNotice || durationMs(firsts) <= LONG_RUN_MS) return;
  const warmed = await Promise.all(
    firsts.map(async (cold) =>
      cold.episodeMs > WARM_UP_MS
        ? cold
        : {
            ...cold,
            ...(await session.runAfresh(preflightJob, {
              ...cold.input,
              warmUpMs: WARM_UP_MS,
              enoughMs: (LONG_RUN_MS * session.threads) / total(() => 1),
            })),
          },
    ),
  );
  if (durationMs(warmed) <= LONG_RUN_MS) return;
  const calls = total(({ outcome }) => outcome.decisions).toLocaleString("en-US", {
    maximumSignificantDigits: 2,
  });
  session.context.onNotice(
    `Playing ${total(() => 1).toLocaleString("en-US")} episodes makes about ${calls} policy calls, ` +
      `and takes about ${formatDuration(durationMs(warmed))}${batchSizes.size > 0 ? ", less what batches save" : ""}.`,
  );
}

async function repeatWarnings(
  session: Session,
  { setup, seeds }: Experiment,
  firsts: readonly FirstEpisode[],
): Promise<string[]> {
  const unsteady = firsts.filter(({ repeats }) => !repeats);
  if (unsteady.length === 0) return [];
  // If the same actions give different episodes, the scene is the random one.
  const maxTicks = idleLimit(firsts.map(({ outcome }) => outcome));
  const idling = { setup, seeds: { first: seeds.first, last: seeds.first }, maxTicks, fingerprint: true };
  const idle = (): Promise<OutputOf<typeof idleJob>> => session.runAfresh(idleJob, idling);
  const twice = `does not repeat: seed ${seeds.first} gave two different episodes`;
  if (!isDeepStrictEqual(await idle(), await idle())) {
    return [
      `The scene ${twice} with the same actions. The policies then do not meet the same episodes, so pairing by seed removes ` +
        `no noise, intervals are wider, and another run gives other figures. ${ADVICE}`,
    ];
  }
  return unsteady.map(
    ({ input: { arm } }) =>
      `${arm} ${twice}. Its episodes are still paired on the same starts and schedules, but its own noise widens the ` +
      `intervals, and another run gives other figures. ${ADVICE}`,
  );
}

/**
 * Plays the first seed twice with each policy before the real run. It refuses a metric that the scene does not count,
 * announces a long run, and returns a warning for whatever does not repeat.
 */
export async function preflight(
  session: Session,
  experiment: Experiment,
  trials: readonly Trial[],
): Promise<string[]> {
  const { setup, seeds, probed } = experiment;
  limitEpisodes(trials.length * countSeeds(seeds));
  // Throws if the client's settings do not go with the schedule.
  for (const { schedule, policy } of trials)
    if (isPaced(policy)) resolveSchedule(schedule, experiment.facts, 0, policy);
  const unpaused = trials.filter(({ schedule, policy }) => schedule.text !== PAUSED || policy.every);
  await refuseHiddenQueues(
    session,
    setup,
    seeds.first,
    unpaused.map(({ policy }) => policy),
  );
  const groups = [...groupBy(trials, ({ policy }) => formatPolicy(policy)).values()];
  const inputs = groups.map(([{ arm, policy }]) => ({
    setup,
    arm,
    policy,
    schedule: NO_WAITING_SCHEDULE,
    seeds,
  }));
  const knownOf = ({ policy }: (typeof inputs)[number]): Preflight | undefined =>
    probed.get(formatPolicy(policy));
  for (const input of inputs) await refuseDrift(session, input, knownOf(input));
  const played = await session.run(
    preflightJob,
    inputs.filter((input) => !knownOf(input)),
  );
  const firsts = inputs.map(
    (input, index): FirstEpisode => ({
      ...(knownOf(input) ?? (played.shift() as Preflight)),
      input,
      episodes: groups[index].length * countSeeds(seeds),
    }),
  );

  const fault = metricFault(
    experiment,
    new Set(firsts.flatMap(({ outcome }) => Object.keys(outcome.counts))),
  );
  // A bundled scene always has all its counts. A user's may have some only in other episodes.
  if (fault && setup.scene.loader === "bundled") throw fault;
  if (fault)
    session.context.onNotice?.(
      `${fault.message} That is on the first seed; the run fails if no other has it.`,
    );
  await watchServers(session, firsts);
  await announceLongRun(session, firsts, experiment);
  return repeatWarnings(session, experiment, firsts);
}
