import { sum } from "../stats/moments.js";
import type { Process } from "./process.js";
import type { Table } from "./world.js";

/** A table, or the policy that always takes the action of highest value, knowing the tick and the augmented state. */
export type Rule = Table | "greedy";

/** The terms of Lemma 1 and Proposition 2. */
export interface Comparison {
  /** J of the teacher. */
  readonly teacherReturn: number;
  /** J of the policy. */
  readonly policyReturn: number;
  /** Σ E[Q(x, teacher's action) − Q(x, policy's action)] over the policy's own states, with the teacher's Q. */
  readonly advantageSum: number;
  /** ε_D: disagreements for each tick of the horizon, on the policy's own states. */
  readonly disagreementRate: number;
  /** Δ_Q: the most that one action can lose against the teacher's, in any state and on any tick. */
  readonly largestLoss: number;
  /** The most that one action can gain over the teacher's. It is 0 when the teacher is greedy. */
  readonly largestGain: number;
}

/** The mean of `values` over where a move leads. */
function expectedAfter(
  { firstTransition, target, probability }: Process,
  move: number,
  values: Float64Array,
): number {
  let total = 0;
  for (let at = firstTransition[move]; at < firstTransition[move + 1]; at++)
    total += probability[at] * values[target[at]];
  return total;
}

/** Q of a move, given V of the next tick. */
function actionValue(process: Process, move: number, later: Float64Array): number {
  return process.reward[move] + expectedAfter(process, move, later);
}

function chooseMove(process: Process, rule: Rule, state: number, later: Float64Array): number {
  const [first, end] = [process.firstMove[state], process.firstMove[state + 1]];
  if (end - first === 1) return first;
  if (rule !== "greedy") return first + rule[process.worldState[state]];
  let [best, bestValue] = [first, Number.NEGATIVE_INFINITY];
  for (let move = first; move < end; move++) {
    const value = actionValue(process, move, later);
    if (value > bestValue) [best, bestValue] = [move, value];
  }
  return best;
}

/**
 * Backward induction on several totals at once, in the memory of two ticks. `update` fills in one state's totals from
 * those of the next tick. Returns each total's mean at the start.
 */
function induct(
  process: Process,
  totals: number,
  update: (state: number, now: Float64Array[], later: Float64Array[]) => void,
): number[] {
  const { worldState, firstMove, horizon, start } = process;
  const zeros = (): Float64Array[] =>
    Array.from({ length: totals }, () => new Float64Array(worldState.length));
  let [now, later] = [zeros(), zeros()];
  for (let tick = horizon - 1; tick >= 0; tick--) {
    [now, later] = [later, now];
    for (let state = 0; state < worldState.length; state++)
      if (firstMove[state] < firstMove[state + 1]) update(state, now, later);
  }
  return now.map((values) => sum(start.map(({ state, probability }) => probability * values[state])));
}

/** J: a policy's expected return. */
export function expectedReturn(process: Process, rule: Rule): number {
  const [total] = induct(process, 1, (state, now, later) => {
    now[0][state] = actionValue(process, chooseMove(process, rule, state, later[0]), later[0]);
  });
  return total;
}

const [TAUGHT, OWN, ADVANTAGE, DISAGREEMENTS] = [0, 1, 2, 3];

/** Values a policy's choices by the teacher's Q, along the policy's own states (section S2 of the paper). */
export function compareExactly(process: Process, teacher: Rule, policy: Table): Comparison {
  let [largestLoss, largestGain] = [0, 0];
  const totals = induct(process, 4, (state, now, later) => {
    const taught = chooseMove(process, teacher, state, later[TAUGHT]);
    const own = chooseMove(process, policy, state, later[OWN]);
    const value = actionValue(process, taught, later[TAUGHT]);
    for (let move = process.firstMove[state]; move < process.firstMove[state + 1]; move++) {
      const loss = value - actionValue(process, move, later[TAUGHT]);
      largestLoss = Math.max(largestLoss, loss);
      largestGain = Math.max(largestGain, -loss);
      if (move === own) now[ADVANTAGE][state] = loss + expectedAfter(process, own, later[ADVANTAGE]);
    }
    now[TAUGHT][state] = value;
    now[OWN][state] = actionValue(process, own, later[OWN]);
    now[DISAGREEMENTS][state] = Number(own !== taught) + expectedAfter(process, own, later[DISAGREEMENTS]);
  });
  return {
    teacherReturn: totals[TAUGHT],
    policyReturn: totals[OWN],
    advantageSum: totals[ADVANTAGE],
    disagreementRate: totals[DISAGREEMENTS] / process.horizon,
    largestLoss,
    largestGain,
  };
}
