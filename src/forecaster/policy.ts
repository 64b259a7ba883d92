// A forecaster in a scene that runs on this thread. python/tickgap/foresight.py does the same for a Python scene.

import { chunk, isChunk, isSameAction, type Policy } from "../engine/policy.js";
import { periodTicksOf, type Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { type Forecaster, stepState } from "./model.js";
import { flatten, withNumbers } from "./parts.js";
export type Actuated = Pick<Scene, "idle" | "actions" | "tickMs" | "periodMs">;

/** A named action is its place in the scene's list, since it may be a word or anything else. */
export function actionAsNumbers({ actions }: Actuated, action: unknown): unknown {
  if (!actions || typeof action === "number") return action;
  return actions.findIndex((named) => isSameAction(named.action, action));
}

/** The policy is asked about the state in which its answer is expected to land. With `rollout`, it goes on from there. */
export function forecasting(policy: Policy, model: Forecaster, scene: Actuated, rollout?: number): Policy {
  const { observation: parts, action: actionParts } = model.about;
  return {
    start(seed) {
      const player = policy.start(seed);
      // A hook lives in the forecast's time, and sees each tick once: as it really was, or else as it was forecast.
      let shownTick = -1;
      const show = (tick: number, observation: () => unknown): void => {
        if (tick <= shownTick) return;
        shownTick = tick;
        player.observe?.(observation(), tick);
      };
      return {
        probabilities: player.probabilities?.bind(player),
        observe: (observation, tick) => show(tick, () => observation),
        async decide(observation, observedAt, timing) {
          if (!timing?.ahead)
            throw new InputError("forecast= needs the emulator's timing, and this command has none.");
          let state: ArrayLike<number> = flatten(observation, parts);
          let [tick, action] = [observedAt, timing.action];
          const seen = (): unknown => withNumbers(observation, parts, state);
          const roll = (actions: readonly unknown[]): void => {
            for (action of actions) {
              state = stepState(model, state, flatten(actionAsNumbers(scene, action), actionParts));
              show(++tick, seen);
            }
          };
          const ask = (): unknown =>
            player.decide(seen(), tick, {
              tick,
              delay: 1,
              action,
              pending: timing.pending.slice(tick - observedAt),
            });
          roll(timing.ahead);
          if (rollout === undefined) return ask();
          const actions: unknown[] = [];
          while (actions.length < rollout) {
            if (actions.length > 0) roll(new Array(periodTicksOf(scene)).fill(actions.at(-1)));
            const decision = await ask();
            if (isChunk(decision))
              throw new InputError(
                "rollout= is for a policy that gives single actions, but this one gave a chunk.",
              );
            if (player.observe)
              throw new InputError(
                "rollout= does not go with a policy that has an observe hook or a history of frames.",
              );
            actions.push(structuredClone(decision));
          }
          return chunk(actions);
        },
      };
    },
  };
}
