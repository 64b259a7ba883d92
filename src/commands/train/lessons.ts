// Labelled decisions as a job hands them over, with each sentence and list of candidates written once.

import { inspect } from "node:util";
import { type Described, haveTexts, textOf } from "../../decider/network.js";
import { placeAmong, type Questions } from "../../engine/questions.js";
import type { Candidate } from "../../engine/scene.js";
import { InputError } from "../../io/input-error.js";

/** One game's decisions, as three lists of indices: into the job's sentences, its lists, and that list. */
export interface LabelledGame {
  readonly seed: number;
  readonly sentences: number[];
  readonly lists: number[];
  readonly labels: number[];
}

export function labelOf(candidates: readonly Candidate[], decision: unknown, questions?: Questions): number {
  const label = placeAmong(candidates, decision, questions);
  if (label >= 0) return label;
  const names = candidates.map(({ name }) => name).join(", ");
  throw new InputError(`the teacher chose ${inspect(decision)}, which is none of the candidates (${names}).`);
}

export class Lessons {
  private readonly sentenceIndices = new Map<string, number>();
  private readonly lists: Described[][] = [];
  private readonly games: LabelledGame[] = [];
  private texts: string[] = [];
  private disagreements = 0;

  beginGame(seed: number): void {
    this.games.push({ seed, sentences: [], lists: [], labels: [] });
  }

  /** `choice` is that of whoever was in control. */
  add(sentence: string, candidates: readonly Candidate[], label: number, choice: number): void {
    const { sentenceIndices, lists } = this;
    const game = this.games[this.games.length - 1];
    if (!sentenceIndices.has(sentence)) sentenceIndices.set(sentence, sentenceIndices.size);
    if (!haveTexts(candidates, this.texts)) {
      this.texts = candidates.map(textOf);
      lists.push(candidates.map(({ name, description }) => ({ name, description })));
    }
    game.sentences.push(sentenceIndices.get(sentence) as number);
    game.lists.push(lists.length - 1);
    game.labels.push(label);
    if (choice !== label) this.disagreements++;
  }

  output(): { sentences: string[]; lists: Described[][]; games: LabelledGame[]; disagreements: number } {
    const { lists, games, disagreements } = this;
    return { sentences: [...this.sentenceIndices.keys()], lists, games, disagreements };
  }
}
