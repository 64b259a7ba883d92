import { type Decision, isChunk } from "../engine/policy.js";

/**
 * Turns the decision in force into one tick's action. Both counts are 0 on the first tick that could be meant:
 * the tick after the observation, and the tick on which the decision took over.
 */
export type Controller<Action> = (
  decision: Decision<Action>,
  ticksSinceObserved: number,
  ticksInForce: number,
) => Action;

export interface ControlRules {
  /** What a tick without a new action does: repeat the last one (the default), or idle. */
  readonly onSkip?: "repeat" | "idle";
  /** Whether a chunk skips the steps that passed while it was computed (the default), or plays from its start. */
  readonly chunkAlign?: "elapsed" | "start";
}

/** The standard controller. A chunk that has run out follows `onSkip`: its last action repeats, or the scene idles. */
export function createController<Action>(
  idle: Action,
  { onSkip, chunkAlign }: ControlRules = {},
): Controller<Action> {
  const repeats = onSkip !== "idle";
  return (decision, ticksSinceObserved, ticksInForce) => {
    if (!isChunk(decision)) return repeats || ticksInForce === 0 ? decision : idle;
    const { actions } = decision;
    const index = chunkAlign === "start" ? ticksInForce : ticksSinceObserved;
    if (index < actions.length) return actions[index];
    return repeats ? actions[actions.length - 1] : idle;
  };
}
