import { InputError } from "../io/input-error.js";

/** A kind of choice: what the teacher picks, and what the policy picks there. */
export interface Kind {
  readonly teacher: string;
  readonly policy: string;
}

/** Where a disagreement happened. */
export interface ExampleState {
  readonly seed: number;
  readonly tick: number;
  /** The scene's sentence, or else the start of the observation's JSON. */
  readonly state: string;
  /** Set where the episode had no further attempt, such as a shot, so that the error could not change a ratio. */
  readonly isTooLate?: true;
}

/** One cell of the confusion table. */
export interface Tally extends Kind {
  readonly differ: boolean;
  decisions: number;
  /** For a disagreement: the seeds on which it happened, and a few cases drawn evenly from all of them. */
  readonly seeds: number[];
  readonly examples: ExampleState[];
}

const EXAMPLES = 3;
/** Past this many pairs of actions, the actions are not discrete in any useful sense. */
const MAX_KINDS = 20_000;

/** A case's place in a fixed shuffle. The first cases would mislead: many scenes open the same way every time. */
function lotOf(seed: number, tick: number): number {
  const mixed = Math.imul(Math.imul(seed, 0x9e37_79b1) ^ (tick + 1), 0x85eb_ca6b);
  return Math.imul(mixed ^ (mixed >>> 15), 0xc2b2_ae35);
}

function rankOf({ seed, tick, isTooLate }: Omit<ExampleState, "state">): number {
  return lotOf(seed, tick) + (isTooLate ? 2 ** 32 : 0);
}

function placeOf(examples: readonly ExampleState[], example: Omit<ExampleState, "state">): number {
  return examples.filter((other) => rankOf(other) <= rankOf(example)).length;
}

/** Keeps the cases that rank first, which is the same sample however the episodes are cut into jobs. */
function offer(examples: ExampleState[], example: ExampleState): void {
  examples.splice(placeOf(examples, example), 0, example);
  examples.splice(EXAMPLES);
}

/** Counts pairs of choices, in the order in which each is first met. */
export class Confusion {
  readonly tallies: Tally[] = [];
  private readonly agreements = new Map<string, Tally>();
  private readonly byTeacher = new Map<string, Map<string, Tally>>();

  private pending: { tally: Tally; example: ExampleState; attempts?: number }[] = [];

  /** `attemptsSoFar` gives the denominator of the running episode's score, where that is a ratio. */
  constructor(private readonly attemptsSoFar?: () => number | undefined) {}

  /** Counts one decision. `describe` is called only if it may become an example. */
  count(
    choices: Kind & { readonly differ: boolean },
    seed: number,
    tick: number,
    describe: () => string,
  ): void {
    const tally = this.tallyOf(choices);
    tally.decisions++;
    if (!tally.differ) return;
    if (tally.seeds.at(-1) !== seed) tally.seeds.push(seed);
    if (placeOf(tally.examples, { seed, tick }) < EXAMPLES)
      this.pending.push({
        tally,
        example: { seed, tick, state: describe() },
        attempts: this.attemptsSoFar?.(),
      });
  }

  /** Chooses the episode's examples, now that it is known which came too late to matter. */
  endEpisode(): void {
    const total = this.attemptsSoFar?.();
    for (const { tally, example, attempts } of this.pending.splice(0))
      offer(
        tally.examples,
        total !== undefined && attempts === total ? { ...example, isTooLate: true } : example,
      );
  }

  /** Adds the counts of other episodes. */
  merge(tallies: readonly Tally[]): void {
    for (const other of tallies) {
      const tally = this.tallyOf(other);
      tally.decisions += other.decisions;
      tally.seeds.push(...other.seeds);
      for (const example of other.examples) offer(tally.examples, example);
    }
  }

  private tallyOf({ teacher, policy, differ }: Kind & { readonly differ: boolean }): Tally {
    if (differ && !this.byTeacher.has(teacher)) this.byTeacher.set(teacher, new Map());
    const byPolicy = (differ && this.byTeacher.get(teacher)) || this.agreements;
    const known = byPolicy.get(policy);
    if (known) return known;
    if (this.tallies.length === MAX_KINDS) {
      throw new InputError(
        `The teacher and the policy choose over ${MAX_KINDS.toLocaleString("en-US")} different pairs of actions, such as ` +
          `${teacher} and ${policy}. Errors can be sorted into kinds only where actions are few, and keep their names.`,
      );
    }
    const tally = { teacher, policy, differ, decisions: 0, seeds: [], examples: [] };
    byPolicy.set(policy, tally);
    this.tallies.push(tally);
    return tally;
  }
}
