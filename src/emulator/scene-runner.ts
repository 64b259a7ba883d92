import { Fingerprint } from "../engine/fingerprint.js";
import type { Counts } from "../engine/metric.js";
import type { Policy } from "../engine/policy.js";
import type { Episode, Picture, Scene } from "../engine/scene.js";
import type { ClientSettings, ControlRules } from "./client.js";
import type { Controlled } from "./controlled.js";
import { type EpisodeOptions, type EpisodeOutcome, playEpisode } from "./play-episode.js";
import type { Schedule } from "./timeline.js";

/** A forecaster's settings for a Python scene. Other scenes wrap the policy instead. */
export interface Foresight {
  readonly file: Uint8Array;
  /** From the tick on which a request goes out to the one that it is asked about. */
  readonly leadTicks: number;
  readonly rollout?: number;
}

export interface PlayOptions extends EpisodeOptions<unknown, unknown> {
  readonly foresight?: Foresight;
  /** Makes a Python scene record each episode's transitions, with this much noise on the actions. */
  readonly noise?: number;
  /** Makes a Python scene measure how much the actions change from tick to tick. */
  readonly countsChanges?: boolean;
  /** Whether to hash the observations, which tells distinct games apart. */
  readonly fingerprint?: boolean;
  /** Whether one call of the policy answers all the episodes that are played together. */
  readonly isBatched?: boolean;
  /** Wraps the episode inside the timing loop, so that the wrapper sees skipped ticks too. Python scenes ignore it. */
  readonly wrapEpisode?: (episode: Episode) => Episode;
}

export interface RunOutcome extends EpisodeOutcome {
  readonly fingerprint?: string;
  /** Whether any decision was a chunk. */
  readonly chunked: boolean;
}

/** An episode that is played only to render it. */
export interface Camera {
  /** Takes these steps, and renders the state that they end in. */
  shoot(actions: readonly unknown[]): Promise<Picture>;
  counts(): Promise<Counts>;
  close?(): Promise<void>;
}

/** What a controller needs beside its policy. */
export interface ControllerSetup {
  readonly rules: ControlRules & { readonly observationDelay: number };
  readonly settings: ClientSettings;
  readonly foresight?: Foresight;
  readonly requests: {
    readonly inflight: number;
    readonly overtakes?: boolean;
    readonly padMs?: number;
    readonly timeoutMs?: number;
  };
  /** For an imposed schedule: the gaps that requests must take, repeated in a cycle. */
  readonly imposed?: readonly number[];
}

export interface ControlledOutcome {
  readonly recording: Controlled;
  readonly waitedTicks: number;
  readonly lateTicks: number;
  /** How long a tick really lasted, on average. */
  readonly tickMs: number;
  /** Why the latest failed call failed. */
  readonly failure: string | null;
}

/** A scene as a study uses it: whole episodes on request, whether it runs here or in another process. */
export interface SceneRunner {
  readonly scene: Omit<Scene, "start">;
  /** Identifies the environment for forecasters, since a scene's name may be only a file's or a function's. */
  readonly identity?: string;
  /** Warnings for every result from this scene. */
  readonly warnings?: readonly string[];
  /** How many episodes a vector scene plays at once. */
  readonly lanes?: number;
  /** True if releases before format version 3 played this scene differently. */
  readonly isCorrected?: boolean;
  play(policy: Policy, schedule: Schedule, seed: number, options?: PlayOptions): Promise<RunOutcome>;
  /** Steps the episodes together, for a batched policy or in a vector scene. */
  playTogether?(
    policy: Policy,
    schedule: Schedule,
    seeds: readonly number[],
    options: PlayOptions,
  ): Promise<RunOutcome[]>;
  /** Plays one episode on the wall clock. Only a Python scene has it. */
  playLive?(policy: Policy, seed: number, setup: ControllerSetup): Promise<ControlledOutcome>;
  /** Undefined where the scene renders no pictures. */
  camera(seed: number): Camera | undefined;
  /** `picture` and `progress` describe the running episode, and are valid while a policy decides. */
  picture(): Promise<Picture | undefined>;
  /** The scene's first metric so far, negated if lower is better. */
  progress(): number;
}

/** The runner of a scene that runs on this thread. */
export function localRunner(scene: Scene): SceneRunner {
  let playing: Episode | undefined;
  const [{ count, better }] = Object.values(scene.metrics);
  return {
    scene,
    picture: async () => playing?.render?.(),
    progress: () =>
      (better === "higher" ? 1 : -1) * ((count === "ticks" ? playing?.tick : playing?.counts()[count]) ?? 0),
    camera(seed) {
      const episode = scene.start(seed);
      const render = episode.render?.bind(episode);
      return (
        render && {
          async shoot(actions) {
            for (const action of actions) if (!episode.done) episode.step(action);
            return render();
          },
          counts: async () => episode.counts(),
        }
      );
    },
    async play(policy, schedule, seed, options = {}) {
      const fingerprint = options.fingerprint ? new Fingerprint() : undefined;

      const { wrapEpisode } = options;
      const episode = scene.start(seed);
      playing = episode;
      const played = {
        idle: scene.idle,
        onSkip: scene.onSkip,
        start: () => wrapEpisode?.(episode) ?? episode,
      };
      const outcome = await playEpisode(played, policy, schedule, seed, {
        ...options,
        ...(fingerprint && {
          observer(observation, decision, tick) {
            fingerprint.add(observation);
            options.observer?.(observation, decision, tick);
          },
        }),
      });
      return {
        ...outcome,
        chunked: outcome.chunks !== undefined,
        ...(fingerprint && { fingerprint: fingerprint.toString() }),
      };
    },
  };
}
