import { formatPolicy } from "../../catalog/arms.js";
import type { Host } from "../../catalog/host.js";
import { memoized } from "../../catalog/memo.js";
import { resolvePolicy } from "../../catalog/policies.js";
import { resolveScene } from "../../catalog/scenes.js";
import { resolveTiming } from "../../catalog/schedules.js";
import { isName, isUrl, type PolicySpec, type SceneSpec } from "../../catalog/specs.js";
import { RECORDING_VERSION, type Recording } from "../../emulator/recording.js";
import { type UrlPolicy, urlPolicy } from "../../http/url-policy.js";
import type { LiveEngine } from "../../live/engine.js";
import { type LiveEpisode, latencyMatched, playLive } from "../../live/play-live.js";
import { serveInThread, twinEngine } from "../../live/threads.js";
import { vizdoomEngine } from "../../live/vizdoom.js";
import { faultAt } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

export type EngineName = "twin" | "vizdoom";

/** Who decides in a live episode, and what makes it wait. */
export interface LiveSeat {
  readonly policy: PolicySpec;
  /** A policy whose call is made first, and whose answer is discarded. */
  readonly waitsFor?: PolicySpec;
  /** A schedule whose gaps are imposed. */
  readonly impose?: string;
}

/** Plays one episode on the wall clock. Each worker is a lane, with an engine and servers of its own. */
export type LiveJob = JobKind<
  "live",
  {
    readonly scene: SceneSpec;
    readonly engine: EngineName;
    readonly seat: LiveSeat;
    readonly seed: number;
    /** Tells repetitions apart, which would otherwise be taken for a job that is done. */
    readonly repetition: string;
  },
  Omit<LiveEpisode, "played"> & { readonly recording: Recording }
>;

let laneEngine: LiveEngine | undefined;

/** Ends this lane's engine. */
export async function closeEngine(): Promise<void> {
  await laneEngine?.close();
  laneEngine = undefined;
}

/** A model is served on loopback, so that its calls are real ones. No call is retried. */
const openPolicy = memoized(
  async (spec: PolicySpec, sceneSpec: SceneSpec, host: Host): Promise<UrlPolicy> => {
    const { policy, model } = await resolvePolicy(spec, sceneSpec, host);
    if (!model && !isUrl(spec.source)) return policy;
    const address = model ? await serveInThread(model.path) : spec.source;
    return urlPolicy(address, await resolveScene(sceneSpec), {
      timeoutMs: host.timeoutMs,
      model: spec.model,
      sceneName: isName(sceneSpec.name) ? sceneSpec.name : undefined,
      retries: 0,
    });
  },
);

export async function run(input: LiveJob["input"], host: Host): Promise<LiveJob["output"]> {
  const { seat, seed } = input;
  const scene = await resolveScene(input.scene);
  laneEngine ??=
    input.engine === "vizdoom" ? await vizdoomEngine(input.scene.name, host) : twinEngine(input.scene, host);
  const own = await openPolicy(seat.policy, input.scene, host);
  const policy = seat.waitsFor
    ? latencyMatched(own, await openPolicy(seat.waitsFor, input.scene, host))
    : own;
  const gaps = seat.impose === undefined ? undefined : resolveTiming(seat.impose, scene).gaps;
  try {
    const { played, ...rest } = await playLive(laneEngine, scene, policy, seed, gaps);
    const recording: Recording = {
      version: RECORDING_VERSION,
      scene: input.scene.name,
      seed,
      policy: formatPolicy(seat.policy),
      modelHash: own.modelHash,
      engine: laneEngine.name,
      ...played,
    };
    return { recording, ...rest };
  } catch (error) {
    throw faultAt(`${formatPolicy(seat.waitsFor ?? seat.policy)} live, seed ${seed}`, error);
  }
}
