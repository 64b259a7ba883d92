import { LastDecisions } from "../../decider/last-decisions.js";
import { wordingOf } from "../../decider/policy.js";
import type { Policy } from "../../engine/policy.js";
import { withAnswers } from "../../engine/questions.js";
import type { Candidate, Scene } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";
import type { Frames } from "../frames.js";
import { type ChatPolicyOptions, chatPolicy } from "./chat-policy.js";
import { isChatEndpoint } from "./chat-terms.js";
import { API_KEY_VARIABLE, CallError, endpointOf, quote } from "./client.js";
import { askChoice, type Choice, SYSTEM_ONE_PATH } from "./system-one.js";

/** How a server turns down an image. */
const REFUSALS = [400, 413, 422, 501];

export interface UrlPolicyOptions extends Pick<ChatPolicyOptions, "effort" | "prompt"> {
  readonly timeoutMs: number;
  /** The model to ask for. */
  readonly model?: string;
  /** The scene's name, if it is a bundled one. A decider that `tickgap serve` says is another's is refused. */
  readonly sceneName?: string;
  /** How often a transient failure is tried again. The default is 3. */
  readonly retries?: number;
  /** Each question has the scene's picture, until the server shows that it takes none. */
  readonly frames?: Frames;
}

export interface UrlPolicy extends Policy {
  /** The hash of the model that answered last, if the server is `tickgap serve`. */
  readonly modelHash?: string;
}

/** The policy that puts each observation to a System One server or a chat model. A failed call throws, and is never an action. */
export function urlPolicy(
  address: string,
  scene: Omit<Scene, "start">,
  options: UrlPolicyOptions,
): UrlPolicy {
  const { timeoutMs, model, sceneName, retries = 3, frames } = options;
  const endpoint = endpointOf(address, SYSTEM_ONE_PATH);
  const server = { endpoint, model, timeoutMs, retries, keyVariable: API_KEY_VARIABLE };
  let [style] = Object.keys(scene.sentences ?? {});
  if (style === undefined) {
    throw new InputError(`${address}: a server reads a sentence, but the scene has none.`);
  }
  if (isChatEndpoint(address)) return chatPolicy(address, scene, style, options);
  let wording = wordingOf(scene, style);
  let lastDecisions = 0;
  let takesImages = true;

  async function choose(state: string, candidates: readonly Candidate[], about?: string): Promise<Choice> {
    const image = takesImages ? await frames?.() : undefined;
    try {
      const answer = await askChoice(server, state, candidates, { about, image });
      // A decider reads only words.
      takesImages &&= !answer.note;
      return answer;
    } catch (error) {
      if (error instanceof CallError && error.details.status === 404)
        throw new CallError(
          endpoint,
          `${error.reason} If this is a chat server, end the URL with /v1/chat/completions.`,
          error.details,
        );
      if (!image || !(error instanceof CallError && REFUSALS.includes(error.details.status ?? 0)))
        throw error;
      takesImages = false;
      return choose(state, candidates, about);
    }
  }
  let modelHash: string | undefined;

  async function ask(
    observation: unknown,
    candidates: readonly Candidate[],
    memory: LastDecisions,
    about?: string,
  ): Promise<Choice> {
    // Some servers refuse a question with one option.
    if (candidates.length === 1) return { choice: 0, probabilities: [1] };
    const [askedIn, askedWith] = [style, lastDecisions];
    const put = (): Promise<Choice> =>
      choose(memory.after(wording.sentence(observation), lastDecisions), candidates, about);
    const answer = await put();
    const { note } = answer;
    modelHash = note?.sha256;
    if (note && sceneName !== undefined && note.scene !== sceneName) {
      throw new InputError(
        `${address} serves a decider that was trained for ${quote(note.scene, server)}, and cannot play ${sceneName}.`,
      );
    }
    if (!note || (note.sentenceStyle === askedIn && (note.lastDecisions ?? 0) === askedWith)) return answer;
    // The model learned from other sentences, so this answer is not its own. Ask in those, from here on.
    if (!Object.hasOwn(scene.sentences ?? {}, note.sentenceStyle)) {
      throw new InputError(
        `${address} reads sentences in the style "${quote(note.sentenceStyle, server)}", which the scene lacks.`,
      );
    }
    wording = wordingOf(scene, note.sentenceStyle);
    style = note.sentenceStyle;
    lastDecisions = note.lastDecisions ?? 0;
    return put();
  }

  return {
    get modelHash() {
      return modelHash;
    },
    /** As far as the server's answers have shown. */
    get isStateless() {
      return lastDecisions === 0;
    },
    start() {
      let latest: readonly number[] = [];
      const memory = new LastDecisions();
      return {
        async decide(observation) {
          // A copy, since another episode of a batch may refill the list during the call.
          const candidates = [...wording.candidates(observation)];
          const { choice, probabilities } = await ask(observation, candidates, memory);
          const questions = scene.questions?.(observation);
          const answers = new Map<string, unknown>();
          for (const [key, offered] of Object.entries(questions ?? {}))
            answers.set(key, offered[(await ask(observation, offered, memory, key)).choice].action);
          memory.add(candidates[choice].name);
          latest = probabilities;
          return withAnswers(candidates[choice].action, questions, (_, key) => answers.get(key));
        },
        probabilities: () => latest,
      };
    },
  };
}
