import type { Counts } from "../engine/metric.js";
import type { ChunkUse, Decision, Policy } from "../engine/policy.js";
import type { Scene } from "../engine/scene.js";
import { Client, type ClientSettings, type ControlRules } from "./client.js";
import { Stepper } from "./stepper.js";
import type { Schedule } from "./timeline.js";

/** Sees each decision with its observation, which is valid only during the call. */
export type DecisionObserver<Observation, Action> = (
  observation: Observation,
  decision: Decision<Action>,
  tick: number,
) => void;

/** `every` and `execute` must be those that the schedule was made with. */
export interface EpisodeOptions<Observation, Action> extends ControlRules, ClientSettings {
  readonly observer?: DecisionObserver<Observation, Action>;
  /** Called after each decision. If it returns true, the episode stops unfinished, without playing that decision. */
  readonly isEnough?: () => boolean;
}

export interface EpisodeOutcome {
  /** Ticks from the first observation to the end. */
  readonly ticks: number;
  readonly decisions: number;
  readonly counts: Counts;
  /** Present where the policy answered in chunks. */
  readonly chunks?: ChunkUse;
  /** If the control period has several ticks: the ticks on which an answer was held beyond one period. */
  readonly skippedTicks?: number;
}

/** Plays one seed on a schedule. The scene is frozen while the policy computes, so only the schedule adds latency. */
export async function playEpisode<Observation, Action>(
  scene: Pick<Scene<Observation, Action>, "start" | "idle" | "onSkip">,
  policy: Policy<Observation, Action>,
  schedule: Schedule,
  seed: number,
  options: EpisodeOptions<Observation, Action> = {},
): Promise<EpisodeOutcome> {
  const { observer, isEnough, onSkip = scene.onSkip } = options;
  const episode = scene.start(seed);
  const player = policy.start(seed);
  const stepper = new Stepper(episode, schedule(seed), new Client(scene.idle, { ...options, onSkip }));
  const show = (tick: number): void => player.observe?.(episode.observe(), tick);
  if (!episode.done) show(0);
  while (stepper.advance(player.observe && show)) {
    const observation = episode.observe();
    const answer = player.decide(observation, stepper.ticks, stepper.timing);
    // Awaiting a plain value would cost more than a whole tick.
    const decision = answer instanceof Promise ? await answer : answer;
    observer?.(observation, decision, stepper.ticks);
    if (isEnough?.()) break;
    stepper.submit(decision);
  }
  const { ticks, decisions, chunks, skippedTicks } = stepper;
  return {
    ticks,
    decisions,
    counts: episode.counts(),
    ...(chunks && { chunks }),
    ...(skippedTicks !== undefined && { skippedTicks }),
  };
}
