import { expectedSkippedShare, independentHost, type MarkovHost } from "../emulator/markov-host.js";
import { augment, type Onset } from "./process.js";
import { type Comparison, compareExactly, expectedReturn, type Rule } from "./values.js";
import type { Table, World } from "./world.js";

/** Both sides of an equation or an inequality. */
export interface Claim {
  readonly left: number;
  readonly relation: "=" | "≤";
  readonly right: number;
  readonly holds: boolean;
}

/** What happens to the quality component when the teacher runs on another host than the policy. */
export interface Mismatch {
  readonly skippedShare: number;
  /** The steepest slope of the teacher's J in σ among independent hosts, between the two shares. */
  readonly kappa: number;
  /** The estimated quality equals the true one plus the teacher's difference between the hosts. */
  readonly bias: Claim;
  /** |bias| ≤ κ |σ(Z_S) − σ(Z_D)|. Its premise covers independent hosts only, so others may break it. */
  readonly kappaBound: Claim;
}

export interface Propositions extends Comparison {
  /** σ(Z_D). */
  readonly skippedShare: number;
  /** The teacher's J with no skips. */
  readonly noWaitingReturn: number;
  readonly time: number;
  readonly quality: number;
  readonly teacherIsGreedy: boolean;
  readonly claims: {
    /** Proposition 1: the gap is time plus quality. */
    readonly identity: Claim;
    /** Lemma 1, and the equality of Proposition 2: quality is the sum of the teacher's advantages. */
    readonly equality: Claim;
    /** Proposition 2: quality ≤ H ε_D Δ_Q. */
    readonly bound: Claim;
    /** Proposition 2: 0 ≤ quality, with a greedy teacher in place of the given one. */
    readonly sign: Claim;
  };
  readonly mismatches: readonly Mismatch[];
}

export interface Question {
  readonly world: World;
  readonly onset: Onset;
  readonly teacher: Rule;
  readonly policy: Table;
  /** Z_D. */
  readonly host: MarkovHost;
  /** Each a Z_S: a host that the teacher might have run on instead. */
  readonly otherHosts?: readonly MarkovHost[];
}

/** How many evenly spaced shares κ is read at. */
const SLOPE_POINTS = 9;
/** J is a polynomial in the chance of a skip, so a central difference holds even where it steps outside 0 to 1. */
const SLOPE_STEP = 1e-4;
/** Rounding that a claim forgives, as a share of the largest possible return. */
const TOLERANCE = 1e-9;

export function claim(left: number, relation: Claim["relation"], right: number, tolerance: number): Claim {
  const excess = relation === "=" ? Math.abs(left - right) : left - right;
  return { left, relation, right, holds: excess <= tolerance };
}

/** κ: the largest |dJ/dσ| among independent hosts, from one expected skipped share to another. */
export function steepestSlope(world: World, onset: Onset, rule: Rule, from: number, to: number): number {
  const { horizon } = world;
  // The first tick is always observed, so a share takes a slightly higher chance.
  const returnAt = (share: number): number =>
    expectedReturn(augment(world, independentHost((share * horizon) / (horizon - 1)), onset), rule);
  const step = SLOPE_STEP / horizon;
  const slopes = Array.from({ length: SLOPE_POINTS }, (_, point) => {
    const share = from + ((to - from) * point) / (SLOPE_POINTS - 1);
    return Math.abs(returnAt(share + step) - returnAt(share - step)) / (2 * step);
  });
  return Math.max(...slopes);
}

/** Both sides of Propositions 1 and 2 (section 5 of the paper), by dynamic programming. */
export function checkPropositions({
  world,
  onset,
  teacher,
  policy,
  host,
  otherHosts = [],
}: Question): Propositions {
  const { horizon } = world;
  const largestReward = world.effects
    .flat()
    .reduce((most, { reward }) => Math.max(most, Math.abs(reward)), 0);
  const tolerance = TOLERANCE * horizon * largestReward;
  const teacherOn = (other: MarkovHost): number => expectedReturn(augment(world, other, onset), teacher);

  const process = augment(world, host, onset);
  const comparison = compareExactly(process, teacher, policy);
  const { teacherReturn, policyReturn, advantageSum, disagreementRate, largestLoss, largestGain } =
    comparison;
  const noWaitingReturn = teacherOn(independentHost(0));
  const time = noWaitingReturn - teacherReturn;
  const quality = teacherReturn - policyReturn;
  const skippedShare = expectedSkippedShare(host, horizon);

  const mismatches = otherHosts.map((other): Mismatch => {
    const otherReturn = teacherOn(other);
    const otherShare = expectedSkippedShare(other, horizon);
    const kappa = steepestSlope(world, onset, teacher, skippedShare, otherShare);
    const bias = otherReturn - teacherReturn;
    return {
      skippedShare: otherShare,
      kappa,
      bias: claim(otherReturn - policyReturn, "=", advantageSum + bias, tolerance),
      kappaBound: claim(Math.abs(bias), "≤", kappa * Math.abs(otherShare - skippedShare), tolerance),
    };
  });
  return {
    skippedShare,
    noWaitingReturn,
    ...comparison,
    time,
    quality,
    teacherIsGreedy: largestGain <= tolerance,
    claims: {
      identity: claim(noWaitingReturn - policyReturn, "=", time + advantageSum, tolerance),
      equality: claim(quality, "=", advantageSum, tolerance),
      bound: claim(quality, "≤", horizon * disagreementRate * largestLoss, tolerance),
      sign: claim(0, "≤", expectedReturn(process, "greedy") - policyReturn, tolerance),
    },
    mismatches,
  };
}
