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

/** Keeps the cases with the lowest lots, which is the same sample however the episodes are cut into jobs. */
function offer(examples: ExampleState[], seed: number, tick: number, describe: () => string): void {
  const lot = lotOf(seed, tick);
  const place = examples.filter((other) => lotOf(other.seed, other.tick) <= lot).length;
  if (place === EXAMPLES) return;
  examples.splice(place, 0, { seed, tick, state: describe() });
  examples.splice(EXAMPLES);
}

/** Counts pairs of choices, in the order in which each is first met. */
export class Confusion {
  readonly tallies: Tally[] = [];
  private readonly agreements = new Map<string, Tally>();
  private readonly byTeacher = new Map<string, Map<string, Tally>>();

  /** Counts one decision. `describe` is called only if it becomes an example. */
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
    offer(tally.examples, seed, tick, describe);
  }

  /** Adds the counts of other episodes. */
  merge(tallies: readonly Tally[]): void {
    for (const other of tallies) {
      const tally = this.tallyOf(other);
      tally.decisions += other.decisions;
      tally.seeds.push(...other.seeds);
      for (const { seed, tick, state } of other.examples) offer(tally.examples, seed, tick, () => state);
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
