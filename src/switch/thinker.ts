import type { Policy } from "../engine/policy.js";
import { placeAmong, type Questions } from "../engine/questions.js";
import { createRandom, randomIndex } from "../engine/random.js";
import type { Candidate } from "../engine/scene.js";
import type { Commanded } from "./commanded.js";
import type { Reason } from "./gate.js";

/** All that a thinker is told. It is plain JSON, and equal questions may be given one reply. */
export interface Question {
  readonly instructions: string;
  readonly state: string;
  readonly options: readonly Pick<Candidate, "name" | "description">[];
  /** Absent offline, where only a choice is wanted. */
  readonly game?: {
    readonly seconds: number;
    readonly reasons: readonly Reason[];
    /** The actor's latest, oldest first. */
    readonly decisions: readonly {
      readonly seconds: number;
      readonly choice: string;
      readonly confidence: number | null;
      readonly blocked: boolean;
    }[];
    readonly thoughts: readonly string[];
    readonly longestHoldSeconds: number;
  };
}

export const FAILURES = ["timeout", "server", "truncated", "malformed", "not-offered"] as const;
export type Failure = (typeof FAILURES)[number];

/** A choice, or why there is none. */
export interface Reply {
  readonly choice?: string;
  readonly thought?: string;
  readonly holdSeconds?: number;
  readonly failure?: Failure;
  /** The failure in words. */
  readonly error?: string;
  /** Why the first reply was of no use, when the thinker was asked again without reasoning. */
  readonly fallback?: Failure;
  /** Whether a chat server showed that its model reasoned. */
  readonly reasoned?: boolean;
  /** Set where the server took no picture. */
  readonly isBlind?: boolean;
  /** On the wall clock, where it was measured. */
  readonly latencyMs?: number;
  readonly tokens?: number;
}

/** The moment that a question is about. Its observation is valid until the reply. */
export interface Occasion {
  readonly seed: number;
  readonly tick: number;
  readonly observation: unknown;
  /** The scene's picture as a data URL. It is no part of the question, since pixels may not repeat. */
  readonly frame?: () => Promise<string | undefined>;
}

/** It replies while the world stands still. Its thinking time is imposed afterwards, in ticks. */
export type Thinker = (question: Question, occasion: Occasion) => Reply | Promise<Reply>;

/** The chance that an actor with this state and these decisions is stuck or mistaken. */
export type Judge = (state: string) => Promise<{ readonly yesChance?: number; readonly error?: string }>;

export function questionAbout(scene: Commanded, observation: unknown): Question {
  const [sentence] = Object.values(scene.sentences);
  return {
    instructions: scene.commands.instructions,
    state: sentence(observation),
    options: scene.candidates(observation).map(({ name, description }) => ({ name, description })),
  };
}

/** The name of the option that a decision takes, or its JSON if it is not on offer. */
export function nameOfDecision(
  options: readonly Candidate[],
  decision: unknown,
  questions?: Questions,
): string {
  return (
    options[placeAmong(options, decision, questions)]?.name ??
    (typeof decision === "string" ? decision : JSON.stringify(decision))
  );
}

/** Replies as a policy would, except for a share of questions on which it takes another option at random. */
export function oracleThinker(scene: Commanded, oracle: Policy, errorRate: number): Thinker {
  return async ({ options }, { seed, tick, observation }) => {
    const decision = await oracle.start(seed).decide(observation, tick);
    const own = nameOfDecision(scene.candidates(observation), decision, scene.questions?.(observation));
    // A policy cannot be told that an option is withheld.
    const isWithheld =
      scene.candidates(observation).some(({ name }) => name === own) &&
      !options.some(({ name }) => name === own);
    const right = isWithheld
      ? (options.find(({ name }) => name === scene.commands.explore) ?? options[0]).name
      : own;
    // Drawn by the moment and among sorted names, so that neither earlier thoughts nor the options' order matter.
    const random = createRandom(seed, `oracle at ${tick}`);
    const wrong = options.flatMap(({ name }) => (name === right ? [] : name)).sort();
    const choice =
      random() < errorRate && wrong.length > 0 ? wrong[randomIndex(random, wrong.length)] : right;
    return {
      choice,
      thought: `I should ${options.find(({ name }) => name === choice)?.description ?? choice}.`,
    };
  };
}
