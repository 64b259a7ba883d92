export const MAX_ANSWERS = 1_000_000;

/** One labelled question, with how an actor and a thinker did on it. */
export interface Answer {
  /** Names the question, and settles ties in confidence: the lower index is deferred first. */
  readonly index: number;
  /** The actor's top probability. */
  readonly confidence: number;
  readonly correct: boolean;
  /** Absent when no thinker was asked. */
  readonly thinkerCorrect?: boolean;
  readonly game?: string;
  readonly category?: string;
  /** The right option, the actor's, and all that were offered. */
  readonly label?: string;
  readonly choice?: string;
  readonly options?: readonly string[];
}

/** One actor's answers, with the options in one order. */
export interface AnswerSet {
  readonly actor: string;
  /** Such as `fixed` or `shuffled`. Null where the records do not say. */
  readonly order: string | null;
  readonly answers: readonly Answer[];
}

/** An option without its target: `shoot` for `shoot_12`. */
export function kindOf(option: string): string {
  return option.replace(/[_-]\d+$/, "");
}
