import { wordingOf } from "../../decider/policy.js";
import type { Policy } from "../../engine/policy.js";
import { withAnswers } from "../../engine/questions.js";
import type { Candidate, Scene } from "../../engine/scene.js";
import { readText } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import type { Frames } from "../frames.js";
import { type ChatOptions, chatThinker } from "./chat.js";
import { API_KEY_VARIABLE, CallError } from "./client.js";

const DEFAULT_INSTRUCTIONS = "Pick the best action to take now.";

export interface ChatPolicyOptions extends Pick<ChatOptions, "timeoutMs" | "model" | "effort" | "retries"> {
  /** A text file that holds the system prompt. The default is the scene's instructions. */
  readonly prompt?: string;
  readonly frames?: Frames;
}

/** The policy that asks a chat model to choose each action. A failed call throws, and is never an action. */
export function chatPolicy(
  address: string,
  scene: Omit<Scene, "start">,
  style: string,
  { prompt, frames, retries = 3, ...options }: ChatPolicyOptions,
): Policy {
  const wording = wordingOf(scene, style);
  const instructions =
    prompt === undefined ? (scene.commands?.instructions ?? DEFAULT_INSTRUCTIONS) : readText(prompt);
  const think = chatThinker(address, { ...options, retries, keyVariable: API_KEY_VARIABLE });

  async function choose(state: string, offered: readonly Candidate[], about?: string): Promise<unknown> {
    if (offered.length === 1) return offered[0].action;
    if (new Set(offered.map(({ name }) => name)).size < offered.length)
      throw new InputError("A chat model chooses an action by its name, but two of the scene's share one.");
    const question = {
      instructions: about === undefined ? instructions : `${instructions} Now pick the best ${about}.`,
      state,
      options: offered,
    };
    const { choice, failure, error = "" } = await think(question, { frame: frames });
    const chosen = offered.find(({ name }) => name === choice);
    if (chosen) return chosen.action;
    const url = new URL(address);
    throw new CallError(url, error.replace(`${url.origin}${url.pathname}: `, ""), {
      timedOut: failure === "timeout",
    });
  }

  return {
    isStateless: true,
    start: () => ({
      async decide(observation) {
        // A copy, since another episode of a batch may refill the list during the call.
        const candidates = [...wording.candidates(observation)];
        const [state, questions] = [wording.sentence(observation), scene.questions?.(observation)];
        const action = await choose(state, candidates);
        const answers = new Map<string, unknown>();
        for (const [key, offered] of Object.entries(questions ?? {}))
          answers.set(key, await choose(state, offered, key));
        return withAnswers(action, questions, (_, key) => answers.get(key));
      },
    }),
  };
}
