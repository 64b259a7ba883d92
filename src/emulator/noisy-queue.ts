// The check for a hidden queue where no answer repeats, as with a server that samples. The policy is shown two
// observations in a random order, and its answers are compared within their own noise.
import { isChunk } from "../engine/policy.js";
import { createRandom, shuffled } from "../engine/random.js";
import { dot, mean, sum } from "../stats/moments.js";
import { type Call, type StartCalls, TRIAL_CALLS } from "./hidden-queue.js";

/** After this many calls, a policy that responds to every observation can already be cleared. */
const FIRST_LOOK_CALLS = 48;
const LONGEST_AT_FIRST_LOOK = 8;
const CANDIDATES = 3;
/** The least share of the answers' variance that a suspected queue must explain to be worth confirming. */
const LEAST_EXPLAINED = 0.1;
/** Confirming a suspected queue takes at least this many calls, in whole rounds of `DESIGN`. */
const CONFIRMING_CALLS = 200;
const STANDARD_ERRORS = 5;
/** Which observation a queue's first call is shown, and which its other calls are. */
const DESIGN = [0, 1, 1, 0, 0, 1, 1, 0].map((heeded, round) => ({ heeded, others: round >> 2 }));

type Vector = readonly number[];

/** Every number in an answer, in order. */
export function numbersOf(answer: unknown): number[] {
  if (isChunk(answer)) return numbersOf(answer.actions);
  if (typeof answer === "number" || typeof answer === "boolean") return [Number(answer)];
  return typeof answer === "object" && answer !== null ? Object.values(answer).flatMap(numbersOf) : [];
}

const minus = (one: Vector, other: Vector): Vector => one.map((value, at) => value - other[at]);
const squared = (vector: Vector): number => dot(vector, vector);

function meanOf(vectors: readonly Vector[]): Vector {
  return vectors[0].map((_, at) => mean(vectors.map((vector) => vector[at])));
}

/** How the answers of group 1 differ from those of group 0, and the share of their variance that this explains. */
function contrast(
  answers: readonly Vector[],
  groupOf: (call: number) => number,
): { shift: Vector; share: number } {
  const groups = [0, 1].map((group) => answers.filter((_, call) => groupOf(call) === group));
  if (groups.some(({ length }) => length === 0)) return { shift: [], share: 0 };
  const [shift, centre] = [minus(meanOf(groups[1]), meanOf(groups[0])), meanOf(answers)];
  const total = sum(answers.map((answer) => squared(minus(answer, centre))));
  return {
    shift,
    share: (squared(shift) * groups[0].length * groups[1].length) / answers.length / total || 0,
  };
}

interface Candidate {
  readonly length: number;
  /** The index of the calls that would refill the queue, modulo its length. */
  readonly phase: number;
  readonly shift: Vector;
  readonly share: number;
}

/** The queues that explain the answers better than the observation of each call does, from the best down. */
function candidatesFor(answers: readonly Vector[], shown: readonly number[], longest: number): Candidate[] {
  const own = contrast(answers, (call) => shown[call]).share;
  const found: Candidate[] = [];
  for (let length = 2; length <= longest; length++)
    for (let phase = 0; phase < length; phase++) {
      const heeded = (call: number): number => shown[phase + length * Math.floor(call / length)];
      found.push({ length, phase, ...contrast(answers.slice(phase), heeded) });
    }
  return found
    .filter(({ share }) => share > Math.max(own, LEAST_EXPLAINED))
    .sort((one, other) => other.share - one.share);
}

/** The observations of the two answers that lie furthest apart. */
function contraryPair(calls: readonly Call[]): unknown[] {
  const answers = calls.map(({ answer }) => numbersOf(answer));
  const furthestFrom = (from: Vector): number => {
    const distances = answers.map((answer) => squared(minus(answer, from)));
    return Math.max(0, distances.indexOf(Math.max(...distances)));
  };
  const one = furthestFrom(meanOf(answers));
  return [one, furthestFrom(answers[one])].map((call) => calls[call].observation);
}

/** The length of the queue behind these calls, if there is one. One player makes all calls, since a queue may outlive it. */
export async function findNoisyQueue(start: StartCalls, calls: readonly Call[]): Promise<number | undefined> {
  const [pair, ask] = [contraryPair(calls), start()];
  const answers: Vector[] = [];
  const show = async (which: number): Promise<number> => answers.push(numbersOf(await ask(pair[which])));
  const shown = shuffled(
    Array.from({ length: 2 * TRIAL_CALLS }, (_, call) => call % 2),
    createRandom(0, "observations"),
  );
  for (const which of shown.slice(0, FIRST_LOOK_CALLS)) await show(which);
  const heedsEach = contrast(answers, (call) => shown[call]).share > 0.5;
  if (heedsEach && candidatesFor(answers, shown, LONGEST_AT_FIRST_LOOK).length === 0) return undefined;
  for (const which of shown.slice(FIRST_LOOK_CALLS)) await show(which);

  /** A queue's answers depend on the observation at each refill, and hardly on the observations between refills. */
  const isConfirmed = async ({ length, phase, shift }: Candidate): Promise<boolean> => {
    while (answers.length % length !== phase) await show(0);
    const rounds = Array.from(
      { length: Math.ceil(CONFIRMING_CALLS / length / DESIGN.length) },
      () => DESIGN,
    ).flat();
    const means: Vector[] = [];
    for (const { heeded, others } of rounds) {
      for (let call = 0; call < length; call++) await show(call === 0 ? heeded : others);
      means.push([dot(meanOf(answers.slice(-length)), shift)]);
    }
    const [ofHeeded, ofOthers] = (["heeded", "others"] as const).map((key) =>
      contrast(means, (round) => rounds[round][key]),
    );
    const squaredT = ((rounds.length - 2) * ofHeeded.share) / Math.max(0, 1 - ofHeeded.share);
    return squaredT > STANDARD_ERRORS ** 2 && Math.abs(ofOthers.shift[0]) < ofHeeded.shift[0] / 4;
  };
  for (const candidate of candidatesFor(answers, shown, TRIAL_CALLS / 3).slice(0, CANDIDATES))
    if (await isConfirmed(candidate)) return candidate.length;
  return undefined;
}
