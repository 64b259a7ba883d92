import { inspect, isDeepStrictEqual } from "node:util";
import type { Host } from "../../catalog/host.js";
import { Decider } from "../../decider/decider.js";
import { parseModel } from "../../decider/model-file.js";
import { type Described, haveTexts, textOf } from "../../decider/network.js";
import { wordingOf } from "../../decider/policy.js";
import type { Policy } from "../../engine/policy.js";
import type { Candidate } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import { type Seating, takeSeat } from "../experiment/seating.js";
import type { JobKind } from "../run/job.js";

/** One game's decisions, as three lists of indices: into the job's sentences, its lists, and that list. */
export interface LabelledGame {
  readonly seed: number;
  readonly sentences: number[];
  readonly lists: number[];
  readonly labels: number[];
}

/** Plays each seed, and labels every decision with the seated teacher's action. */
export type CollectJob = JobKind<
  "collect",
  Seating & {
    readonly seeds: SeedRange;
    readonly style: string;
    /** A model file in base64. With one, that decider is in control and the teacher only labels (DAgger). */
    readonly learner?: string;
  },
  {
    readonly sentences: readonly string[];
    readonly lists: readonly (readonly Described[])[];
    readonly games: readonly LabelledGame[];
    /** Decisions on which the learner chose otherwise than the teacher. */
    readonly disagreements: number;
  }
>;

function labelOf(candidates: readonly Candidate[], decision: unknown): number {
  let label = candidates.findIndex(({ action }) => action === decision);
  if (label < 0) label = candidates.findIndex(({ action }) => isDeepStrictEqual(action, decision));
  if (label >= 0) return label;
  const names = candidates.map(({ name }) => name).join(", ");
  throw new InputError(`the teacher chose ${inspect(decision)}, which is none of the candidates (${names}).`);
}

export async function run(input: CollectJob["input"], host: Host): Promise<CollectJob["output"]> {
  const seat = await takeSeat(input, host);
  const wording = wordingOf(seat.scene, input.style);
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
      const teacher = seat.policy.start(seed);
      const game: LabelledGame = { seed, sentences: [], lists: [], labels: [] };
      games.push(game);
      return {
        decide(observation, tick) {
          const answer = teacher.decide(observation, tick);
          return answer instanceof Promise
            ? answer.then((decision) => record(game, observation, decision))
            : record(game, observation, answer);
        },
      };
    },
  };
  for (const seed of listSeeds(input.seeds)) await seat.play(seed, {}, recorder);
  return { sentences: [...sentenceIndices.keys()], lists, games, disagreements };
}
