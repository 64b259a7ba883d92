import { hasFailedRequest } from "../../emulator/controlled.js";
import { type GapSource, gapTicks } from "../../emulator/gaps.js";
import { RECORDING_VERSION, type Recording } from "../../emulator/recording.js";
import type { ControlledOutcome, RunOutcome } from "../../emulator/scene-runner.js";
import type { Timing } from "../../emulator/timeline.js";
import { createRandom, randomIndex } from "../../engine/random.js";
import { episodeFault, loadArm, type Setup } from "../../experiment/loaded-arm.js";
import { memoized } from "../../io/memo.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import type { LiveEngine } from "../../live/engine.js";
import { type LiveEpisode, latencyMatched, playLive } from "../../live/play-live.js";
import { serveInThread, twinEngine } from "../../live/threads.js";
import { vizdoomEngine } from "../../live/vizdoom.js";
import { formatPolicy } from "../../loaders/arms.js";
import { type UrlPolicy, urlPolicy } from "../../loaders/http/url-policy.js";
import type { Machine } from "../../loaders/machine.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { resolveRunner, resolveScene, type SceneSpec } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";
import type { RequestSettings } from "../../schedules/requests.js";
import { NO_WAITING_SCHEDULE, timingOf } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";

/** Who decides in a live episode, and what makes it wait. */
export interface LivePlayer {
  readonly policy: PolicySpec;
  /** A policy whose call is made first, and whose answer is discarded. */
  readonly waitsFor?: PolicySpec;
  /** A schedule whose gaps are imposed. */
  readonly impose?: ScheduleSpec;
}

export interface LiveTurn {
  readonly scene: SceneSpec;
  readonly engine: "twin" | "vizdoom";
  /** Who plays. Journals know the job by this key. */
  readonly seat: LivePlayer;
  readonly seed: number;
  /** Tells repetitions apart, which would otherwise be taken for a job that is done. */
  readonly repetition: string;
}

let laneEngine: LiveEngine | undefined;

/** A model is served on loopback, so that its calls are real ones. No call is retried. */
const openPolicy = memoized(
  async (spec: PolicySpec, sceneSpec: SceneSpec, machine: Machine): Promise<UrlPolicy> => {
    const { policy, model } = await resolvePolicy(spec, sceneSpec, machine);
    if (!model && spec.loader !== "server") return policy;
    const address = model ? await serveInThread(model.path) : spec.source;
    return urlPolicy(address, await resolveScene(sceneSpec), {
      timeoutMs: machine.timeoutMs,
      model: spec.model,
      effort: spec.effort,
      prompt: spec.prompt,
      sceneName: sceneSpec.loader === "bundled" ? sceneSpec.name : undefined,
      retries: 0,
    });
  },
);

async function playTurn(
  input: LiveTurn,
  machine: Machine,
): Promise<Omit<LiveEpisode, "played"> & { readonly recording: Recording }> {
  const { seat: player, seed } = input;
  const scene = await resolveScene(input.scene);
  laneEngine ??=
    input.engine === "vizdoom"
      ? await vizdoomEngine(input.scene.name, machine)
      : twinEngine(input.scene, machine);
  const own = await openPolicy(player.policy, input.scene, machine);
  const policy = player.waitsFor
    ? latencyMatched(own, await openPolicy(player.waitsFor, input.scene, machine))
    : own;
  const gaps = player.impose === undefined ? undefined : timingOf(player.impose, scene).gaps;
  try {
    const { played, ...rest } = await playLive(laneEngine, scene, policy, seed, gaps);
    const recording: Recording = {
      version: RECORDING_VERSION,
      scene: input.scene.name,
      seed,
      policy: formatPolicy(player.policy),
      modelHash: own.modelHash,
      engine: laneEngine.name,
      ...played,
    };
    return { recording, ...rest };
  } catch (error) {
    throw episodeFault(`${formatPolicy(player.waitsFor ?? player.policy)} live, seed ${seed}`, error);
  }
}

/** Plays one episode on the wall clock. Each worker is a lane, with an engine and servers of its own. */
export const liveJob = defineJob("live", import.meta.url, playTurn);

/** Ends a lane's engine. */
export const closeLaneJob = defineJob("live-end", import.meta.url, async (_: null) => {
  await laneEngine?.close();
  laneEngine = undefined;
  return null;
});

interface ControlledTurn {
  readonly setup: Setup;
  readonly policy: PolicySpec;
  /** Its settings say how requests are sent. With `isImposed`, they also keep to its gaps. */
  readonly schedule: ScheduleSpec;
  readonly isImposed: boolean;
  readonly seed: number;
  readonly repetition: string;
}

/** More requests than nearly any episode has. */
const IMPOSED_GAPS = 20_000;

/** Plays one episode of a Python scene on the wall clock. `dueGaps` are those that its latencies should have led to. */
export const controlledJob = defineJob(
  "controlled",
  import.meta.url,
  async (input: ControlledTurn, machine) => {
    const { setup, schedule, seed } = input;
    const runner = await resolveRunner(setup.scene, machine);
    const { policy, spec } = await resolvePolicy(input.policy, setup.scene, machine);
    const { needsOnSkip, foresight } = (await loadArm(input, machine)).rules;
    const { loader: _, source, ...settings } = spec;
    const { gaps, inflight = 1, overtakes } = timingOf(schedule, runner.scene);
    const { padMs, timeoutMs }: Partial<RequestSettings> = Object(schedule.values);
    const imposed = input.isImposed ? Array.from({ length: IMPOSED_GAPS }, gaps(seed)) : undefined;
    try {
      const outcome = (await runner.playLive?.(policy, seed, {
        rules: { ...setup.rules, needsOnSkip },
        requests: { inflight, overtakes, padMs, timeoutMs },
        ...{ settings, foresight, imposed },
      })) as ControlledOutcome;
      const ended = outcome.recording.requests.flatMap((request, index) => {
        const [hasFailed, target] = [
          hasFailedRequest(request),
          Math.abs(imposed?.[index % IMPOSED_GAPS] ?? 1),
        ];
        const own = gapTicks(Math.max(request.latencyMs, hasFailed ? 0 : (padMs ?? 0)), runner.scene.tickMs);
        const due = request.status === "timeout" ? own : Math.max(own, target);
        return request.status === "pending" ? [] : { due: hasFailed ? -due : due, isMet: own <= target };
      });
      return {
        ...outcome,
        dueGaps: ended.map(({ due }) => due),
        met: ended.filter(({ isMet }) => isMet).length,
      };
    } catch (error) {
      throw episodeFault(`${source} live, seed ${seed}`, error);
    }
  },
);

interface Predicted extends Pick<Timing, "inflight" | "overtakes"> {
  readonly setup: Setup;
  readonly policy: PolicySpec;
  readonly seeds: SeedRange;
  readonly gaps: readonly number[];
}

/** Plays the emulator on measured gaps as it would on a log: in order, from an offset that each seed draws. */
export const predictionJob = defineJob("prediction", import.meta.url, async (input: Predicted, machine) => {
  const arm = await loadArm({ ...input, schedule: NO_WAITING_SCHEDULE }, machine);
  const gaps: GapSource = (seed) => {
    let next = randomIndex(createRandom(seed, "latency"), input.gaps.length);
    return () => input.gaps[next++ % input.gaps.length];
  };
  const outcomes: RunOutcome[] = [];
  for (const seed of listSeeds(input.seeds))
    outcomes.push(await arm.play(seed, {}, undefined, arm.scheduleOf({ ...input, gaps })));
  return outcomes;
});
