import { type Described, haveTexts, textOf } from "./network.js";

/** Training rows move the weights, validation rows pick the step, and calibration rows set the temperature. */
export type Part = "training" | "validation" | "calibration";

export interface Example {
  readonly sentence: string;
  readonly candidates: readonly Described[];
  /** The index of the right candidate. */
  readonly label: number;
  readonly part: Part;
}

/** An example, and how many rows are the same. */
export interface Repeated {
  readonly example: Example;
  rows: number;
}

/** The 80/10/10 split. Give it the number of a whole game, so that no game lies in two parts. */
export function partOf(index: number): Part {
  return index % 10 === 1 ? "validation" : index % 10 === 2 ? "calibration" : "training";
}

/** Merges equal examples, and puts those with the same candidates together, so that each is scored once. */
export function mergeRepeats(examples: readonly Example[]): Repeated[] {
  const byList = new Map<string, Map<string, Repeated>>();
  let texts: string[] = [];
  let merged = new Map<string, Repeated>();
  for (const example of examples) {
    if (!haveTexts(example.candidates, texts)) {
      texts = example.candidates.map(textOf);
      const list = JSON.stringify(texts);
      merged = byList.get(list) ?? new Map();
      byList.set(list, merged);
    }
    const key = `${example.label} ${example.sentence}`;
    const known = merged.get(key);
    if (known) known.rows++;
    else merged.set(key, { example, rows: 1 });
  }
  return [...byList.values()].flatMap((repeats) => [...repeats.values()]);
}
