import type { Policy } from "../engine/policy.js";
import { withAnswers } from "../engine/questions.js";
import type { Candidate, Scene, Sentence } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { Decider } from "./decider.js";
import { LastDecisions } from "./last-decisions.js";
import type { Model } from "./model.js";

/** How a scene puts its observations to a decider. */
export interface Wording<Observation, Action> {
  readonly sentence: Sentence<Observation>;
  candidates(observation: Observation): readonly Candidate<Action>[];
}

/** The scene's wording in one style. Throws an `InputError` when the scene has none. */
export function wordingOf<Observation, Action>(
  scene: Omit<Scene<Observation, Action>, "start">,
  style: string,
): Wording<Observation, Action> {
  const { sentences = {}, actions = [] } = scene;
  if (!Object.hasOwn(sentences, style)) {
    const styles = Object.keys(sentences).join(", ") || "no sentences";
    throw new InputError(
      `The decider reads sentences in the style "${style}", but the scene has: ${styles}.`,
    );
  }
  if (!scene.candidates && actions.length === 0) {
    throw new InputError(
      "A decider chooses among named actions, but the scene has no actions or candidates.",
    );
  }
  return {
    sentence: sentences[style],
    candidates: (observation) => scene.candidates?.(observation) ?? actions,
  };
}

/** The policy that takes the model's most probable candidate. Its players share one cache. */
export function deciderPolicy<Observation, Action>(
  model: Model,
  scene: Omit<Scene<Observation, Action>, "start">,
): Policy<Observation, Action> {
  const wording = wordingOf(scene, model.metadata.sentenceStyle);
  const decider = new Decider(model);
  const { lastDecisions = 0 } = model.metadata;
  return {
    isStateless: lastDecisions === 0,
    start() {
      let latest: readonly number[] = [];
      const memory = lastDecisions > 0 ? new LastDecisions() : undefined;
      return {
        decide(observation, _, timing) {
          const candidates = wording.candidates(observation);
          const sentence = wording.sentence(observation);
          const state = memory?.after(sentence, lastDecisions, timing?.awaited) ?? sentence;
          const { choice, probabilities } = decider.decide(state, candidates);
          memory?.add(candidates[choice].name);
          latest = probabilities;
          return withAnswers(
            candidates[choice].action,
            scene.questions?.(observation),
            (offered) => offered[decider.decide(state, offered).choice].action,
          );
        },
        probabilities: () => latest,
      };
    },
  };
}
