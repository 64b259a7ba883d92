import { RECORDING_VERSION, type Recording } from "../../emulator/recording.js";
import { episodeFault } from "../../experiment/loaded-arm.js";
import { memoized } from "../../io/memo.js";
import type { LiveEngine } from "../../live/engine.js";
import { type LiveEpisode, latencyMatched, playLive } from "../../live/play-live.js";
import { serveInThread, twinEngine } from "../../live/threads.js";
import { vizdoomEngine } from "../../live/vizdoom.js";
import { formatPolicy } from "../../loaders/arms.js";
import { type UrlPolicy, urlPolicy } from "../../loaders/http/url-policy.js";
import type { Machine } from "../../loaders/machine.js";
import { type PolicySpec, resolvePolicy } from "../../loaders/policies.js";
import { resolveScene, type SceneSpec } from "../../loaders/scenes.js";
import { defineJob } from "../../run/job.js";
import { timingOf } from "../../schedules/schedules.js";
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
