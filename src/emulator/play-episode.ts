import type { Counts } from "../engine/metric.js";
import type { Decision, Policy } from "../engine/policy.js";
import type { Scene } from "../engine/scene.js";
import { type Controller, createController } from "./controller.js";
import { Stepper } from "./stepper.js";
import type { Schedule } from "./timeline.js";

/** Sees each decision with its observation, which is valid only during the call. */
export type DecisionObserver<Observation, Action> = (
  observation: Observation,
  decision: Decision<Action>,
  tick: number,
) => void;

export interface EpisodeOptions<Observation, Action> {
  /** The default repeats the action in force. */
  readonly controller?: Controller<Action>;
  readonly observer?: DecisionObserver<Observation, Action>;
}

export interface EpisodeOutcome {
  /** From the first observation to the end. */
  readonly ticks: number;
  readonly decisions: number;
  readonly counts: Counts;
}

/** Plays one seed on a schedule. The world stands still while the policy thinks: all lateness is the schedule's. */
export async function playEpisode<Observation, Action>(
  scene: Pick<Scene<Observation, Action>, "start" | "idle">,
  policy: Policy<Observation, Action>,
  schedule: Schedule,
  seed: number,
  { controller = createController(scene.idle), observer }: EpisodeOptions<Observation, Action> = {},
): Promise<EpisodeOutcome> {
  const episode = scene.start(seed);
  const player = policy.start(seed);
  const stepper = new Stepper(episode, schedule(seed), scene.idle, controller);
  while (stepper.advance()) {
    const observation = episode.observe();
    const answer = player.decide(observation, stepper.ticks);
    // Awaiting a plain value would cost more than a whole tick.
    const decision = answer instanceof Promise ? await answer : answer;
    observer?.(observation, decision, stepper.ticks);
    stepper.submit(decision);
  }
  return { ticks: stepper.ticks, decisions: stepper.decisions, counts: episode.counts() };
}
