import { LastDecisions } from "../../decider/last-decisions.js";
import { wordingOf } from "../../decider/policy.js";
import type { Policy } from "../../engine/policy.js";
import type { Candidate, Scene } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";
import { API_KEY_VARIABLE, endpointOf, quote } from "./client.js";
import { askChoice, type Choice, SYSTEM_ONE_PATH } from "./system-one.js";

export interface UrlPolicyOptions {
  readonly timeoutMs: number;
  /** The model to ask for. */
  readonly model?: string;
  /** The scene's name, if it is a bundled one. A decider that `tickgap serve` says is another's is refused. */
  readonly sceneName?: string;
  /** How often a transient failure is tried again. The default is 3. */
  readonly retries?: number;
}

export interface UrlPolicy extends Policy {
  /** The hash of the model that answered last, if the server is `tickgap serve`. */
  readonly modelHash?: string;
}

/** The policy that puts each observation to a System One server. A failed call throws, and is never an action. */
export function urlPolicy(
  address: string,
  scene: Omit<Scene, "start">,
  { timeoutMs, model, sceneName, retries = 3 }: UrlPolicyOptions,
): UrlPolicy {
  const endpoint = endpointOf(address, SYSTEM_ONE_PATH);
  const server = { endpoint, model, timeoutMs, retries, keyVariable: API_KEY_VARIABLE };
  let [style] = Object.keys(scene.sentences ?? {});
  if (style === undefined) {
    throw new InputError(`${address}: a server reads a sentence, but the scene has none.`);
  }
  let wording = wordingOf(scene, style);
  let lastDecisions = 0;
  let modelHash: string | undefined;

  async function ask(
    observation: unknown,
    candidates: readonly Candidate[],
    memory: LastDecisions,
  ): Promise<Choice> {
    // Some servers refuse a question with one option.
    if (candidates.length === 1) return { choice: 0, probabilities: [1] };
    const [askedIn, askedWith] = [style, lastDecisions];
    const put = (): Promise<Choice> =>
      askChoice(server, memory.after(wording.sentence(observation), lastDecisions), candidates);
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
    start() {
      let latest: readonly number[] = [];
      const memory = new LastDecisions();
      return {
        async decide(observation) {
          const candidates = wording.candidates(observation);
          const { choice, probabilities } = await ask(observation, candidates, memory);
          memory.add(candidates[choice].name);
          latest = probabilities;
          return candidates[choice].action;
        },
        probabilities: () => latest,
      };
    },
  };
}
