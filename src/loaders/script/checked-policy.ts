import { inspect } from "node:util";
import type { SceneRunner } from "../../emulator/scene-runner.js";
import {
  chunk,
  type Decision,
  isChunk,
  isSameAction,
  type Player,
  type Policy,
  wrapPlayer,
} from "../../engine/policy.js";
import { placeAmong } from "../../engine/questions.js";
import type { Candidate } from "../../engine/scene.js";
import { codedError } from "../../io/input-error.js";

const MOST_LISTED = 20;

export function show(value: unknown): string {
  return inspect(value, { breakLength: Infinity, maxArrayLength: MOST_LISTED, maxStringLength: 200 });
}

/** A decision waits for its tick, by when the policy may have refilled the array that it returned. */
function copyAction(action: unknown): unknown {
  if (Number.isNaN(action)) throw codedError("user-code-failed", "The policy's action holds NaN.");
  if (typeof action !== "object" || action === null) return action;
  if (Array.isArray(action) || ArrayBuffer.isView(action)) return (action as unknown[]).map(copyAction);
  if (Object.getPrototypeOf(action) !== Object.prototype) return action;
  return Object.fromEntries(Object.entries(action).map(([key, part]) => [key, copyAction(part)]));
}

const CHUNK_ADVICE = "If these are actions for successive ticks, return chunk(actions).";

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** Whether an answer is rows of numbers where the idle action is one such row. */
function isRowsOfActions(action: unknown, idle: unknown): boolean {
  return (
    Array.isArray(action) &&
    isList(action[0]) &&
    isList(idle) &&
    typeof idle[0] === "number" &&
    action[0].length === idle.length
  );
}

function readAction(
  action: unknown,
  idle: unknown,
  offered: readonly Candidate[] | undefined,
  onlyNamed: boolean,
): unknown {
  if (action === undefined || (action === null && idle !== null))
    throw codedError("user-code-failed", "The policy gave no action. Is a return missing?");
  if (typeof action === "function")
    throw codedError(
      "user-code-failed",
      "The policy gave a function. Export a factory by seed under the name makePolicy.",
    );
  if (!offered && isRowsOfActions(action, idle))
    throw codedError(
      "user-code-failed",
      `The policy's action ${show(action)} is a list of actions. ${CHUNK_ADVICE}`,
    );
  if (!offered) return copyAction(action);
  if (isSameAction(idle, action)) return idle;
  const found =
    offered.find((each) => isSameAction(each.action, action)) ?? offered.find(({ name }) => name === action);
  if (found) return found.action;
  if (!onlyNamed && typeof action !== "string") return action;
  const listed = offered
    .slice(0, MOST_LISTED)
    .map(({ name, action }) => (name === String(action) ? show(action) : `${show(action)} (${name})`));
  const isOffered = (first: unknown): boolean =>
    offered.some((each) => isSameAction(each.action, first) || each.name === first);
  const advice = isList(action) && isOffered(action[0]) ? ` ${CHUNK_ADVICE}` : "";
  throw codedError(
    "user-code-failed",
    `The policy's action ${show(action)} is outside the scene's actions: ` +
      `${listed.join(", ")}${offered.length > MOST_LISTED ? ", …" : "."}${advice}`,
  );
}

/** A user's policy, held to the actions that the scene names, if it does. An action's name stands for the action. */
export function checkedPolicy(policy: Policy, scene: SceneRunner["scene"], onlyNamed = true): Policy {
  return {
    start(seed): Player {
      const player = policy.start(seed);
      return wrapPlayer(player, (observation, tick, timing) => {
        const offered = scene.candidates?.(observation) ?? scene.actions;
        const questions = scene.questions?.(observation);
        const read = (decision: Decision<unknown>): Decision<unknown> =>
          questions && offered && placeAmong(offered, decision, questions) >= 0
            ? copyAction(decision)
            : isChunk(decision)
              ? chunk(
                  Array.from(decision.actions, (action) =>
                    readAction(action, scene.idle, offered, onlyNamed),
                  ),
                )
              : readAction(decision, scene.idle, offered, onlyNamed);
        const answer = player.decide(observation, tick, timing);
        return answer instanceof Promise ? answer.then(read) : read(answer);
      });
    },
  };
}
