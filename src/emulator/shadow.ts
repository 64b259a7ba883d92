import { type Decision, isChunk, isSameAction, type Policy, type PolicyTiming } from "../engine/policy.js";
import type { Candidate, Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";

/** What the teacher and the policy chose at one observation, by the actions' names. */
export interface Choices {
  readonly teacher: string;
  readonly policy: string;
  readonly differ: boolean;
}

/** Sees both choices, and says whose is played. The observation is valid only during the call. */
export type Referee = (
  choices: Choices,
  observation: unknown,
  tick: number,
  timing?: PolicyTiming,
) => "teacher" | "policy";

type Actions = Pick<Scene, "actions" | "candidates" | "idle">;

/** Returns an action's name. One that is no longer a candidate gets the scene's name for it, or else its JSON. */
function nameOf(
  action: Decision<unknown>,
  offered: readonly Candidate[],
  { actions, idle }: Actions,
): string {
  if (isChunk(action))
    throw new InputError("Only single actions can be compared, but an answer was a chunk.");
  const matches = (candidate: Candidate): boolean => isSameAction(candidate.action, action);
  const named = offered.find(matches) ?? actions?.find(matches);
  return named?.name ?? (isSameAction(action, idle) ? "idle" : String(JSON.stringify(action)));
}

/** The same policy with another random seed. Its actions differ from the original's only if it is stochastic. */
export function withOtherSeed(policy: Policy): Policy {
  return { start: (seed) => policy.start((seed ^ 0x4000_0000) >>> 0) };
}

/**
 * Gives every observation to both the policy and the teacher, so that either may keep state. The referee picks whose
 * action is played.
 */
export function shadowed(scene: Actions, policy: Policy, teacher: Policy, referee: Referee): Policy {
  return {
    start(seed) {
      const [pupil, master] = [policy.start(seed), teacher.start(seed)];
      const settle = (
        own: unknown,
        taught: unknown,
        observation: unknown,
        tick: number,
        timing?: PolicyTiming,
      ): unknown => {
        const offered = scene.candidates?.(observation) ?? scene.actions ?? [];
        const name = nameOf(own, offered, scene);
        const differ = !isSameAction(own, taught);
        const choices = { teacher: differ ? nameOf(taught, offered, scene) : name, policy: name, differ };
        return referee(choices, observation, tick, timing) === "teacher" ? taught : own;
      };
      const askTeacher = (
        own: unknown,
        observation: unknown,
        tick: number,
        timing?: PolicyTiming,
      ): unknown => {
        const taught = master.decide(observation, tick, timing);
        return taught instanceof Promise
          ? taught.then((action) => settle(own, action, observation, tick, timing))
          : settle(own, taught, observation, tick, timing);
      };
      const observe = (observation: unknown, tick: number): void => {
        for (const player of [pupil, master]) player.observe?.(observation, tick);
      };
      return {
        decide(observation, tick, timing) {
          const own = pupil.decide(observation, tick, timing);
          return own instanceof Promise
            ? own.then((action) => askTeacher(action, observation, tick, timing))
            : askTeacher(own, observation, tick, timing);
        },
        get observe() {
          return (pupil.observe ?? master.observe) && observe;
        },
      };
    },
  };
}
