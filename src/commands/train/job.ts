import { inspect, isDeepStrictEqual } from "node:util";
import { Decider } from "../../decider/decider.js";
import { parseModel } from "../../decider/model-file.js";
import { type Described, haveTexts, textOf } from "../../decider/network.js";
import { wordingOf } from "../../decider/policy.js";
import { around, type Policy } from "../../engine/policy.js";
import type { Candidate } from "../../engine/scene.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { defineJob } from "../../run/job.js";

/** One game's decisions, as three lists of indices: into the job's sentences, its lists, and that list. */
export interface LabelledGame {
  readonly seed: number;
  readonly sentences: number[];
  readonly lists: number[];
  readonly labels: number[];
}

function labelOf(candidates: readonly Candidate[], decision: unknown): number {
  let label = candidates.findIndex(({ action }) => action === decision);
  if (label < 0) label = candidates.findIndex(({ action }) => isDeepStrictEqual(action, decision));
  if (label >= 0) return label;
  const names = candidates.map(({ name }) => name).join(", ");
  throw new InputError(`the teacher chose ${inspect(decision)}, which is none of the candidates (${names}).`);
}

interface Lesson extends ArmSpec {
  readonly seeds: SeedRange;
  readonly style: string;
  /** A model file in base64. With one, that decider is in control and the teacher only labels (DAgger). */
  readonly learner?: string;
}

/** Plays each seed, and labels every decision with the action of the arm's policy, which is the teacher. */
export const collectJob = defineJob("collect", import.meta.url, async (input: Lesson, machine) => {
  const loaded = await loadArm(input, machine);
  const wording = wordingOf(loaded.scene, input.style);
  const learner =
    input.learner && new Decider(parseModel(Buffer.from(input.learner, "base64"), "the learner"));
  const sentenceIndices = new Map<string, number>();
  const lists: Described[][] = [];
  const games: LabelledGame[] = [];
  let texts: string[] = [];
  let disagreements = 0;

  function record(game: LabelledGame, observation: unknown, decision: unknown): unknown {
    const sentence = wording.sentence(observation);
    const candidates = wording.candidates(observation);
    const label = labelOf(candidates, decision);
    let sentenceIndex = sentenceIndices.get(sentence);
    if (sentenceIndex === undefined) {
      sentenceIndex = sentenceIndices.size;
      sentenceIndices.set(sentence, sentenceIndex);
    }
    if (!haveTexts(candidates, texts)) {
      texts = candidates.map(textOf);
      lists.push(candidates.map(({ name, description }) => ({ name, description })));
    }
    game.sentences.push(sentenceIndex);
    game.lists.push(lists.length - 1);
    game.labels.push(label);
    const choice = learner ? learner.decide(sentence, candidates).choice : label;
    if (choice !== label) disagreements++;
    return candidates[choice].action;
  }

  const recorder: Policy = {
    start(seed) {
      const teacher = loaded.policy.start(seed);
      const game: LabelledGame = { seed, sentences: [], lists: [], labels: [] };
      games.push(game);
      return around(teacher, (observation, tick, timing) => {
        const answer = teacher.decide(observation, tick, timing);
        return answer instanceof Promise
          ? answer.then((decision) => record(game, observation, decision))
          : record(game, observation, answer);
      });
    },
  };
  for (const seed of listSeeds(input.seeds)) await loaded.play(seed, {}, recorder);
  return { sentences: [...sentenceIndices.keys()], lists, games, disagreements };
});
