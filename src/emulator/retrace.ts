import type { Decision } from "../engine/policy.js";
import type { Client } from "./client.js";
import { Stepper } from "./stepper.js";
import type { Timeline } from "./timeline.js";

/** One step of an episode. */
export interface Step {
  readonly action: unknown;
  /** Ticks from the action's observation to the state that it is played in. It is null before the first answer. */
  readonly ageTicks: number | null;
  /** Set where the policy answers in chunks, and none had an action for this step. */
  readonly isStarved: boolean;
}

/** Reconstructs an episode's first steps from its decisions, without stepping a scene. */
export function retrace(
  timeline: Timeline,
  client: Client<unknown>,
  decisionAt: (call: number) => Decision<unknown>,
  ticks: number,
): Step[] {
  const steps: Step[] = [];
  const stepper: Stepper<unknown> = new Stepper(
    {
      get done() {
        return steps.length === ticks;
      },
      step(action) {
        const { plannedAt, actions, lastTick } = stepper.inForce;
        const isWaiting = plannedAt < 0;
        steps.push({
          action,
          ageTicks: isWaiting ? null : steps.length - plannedAt,
          isStarved: isWaiting
            ? stepper.chunks !== undefined
            : actions !== undefined && stepper.ticks > lastTick,
        });
      },
    },
    timeline,
    client,
  );
  for (let call = 0; stepper.advance(); call++) stepper.submit(decisionAt(call));
  return steps;
}
