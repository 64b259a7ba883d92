import { fixed, percent, plural } from "../../report/numbers.js";
import { type Cells, present, table, type View } from "../../report/view.js";
import type { Claim } from "../../theory/propositions.js";
import type { BoundsCase, BoundsResult, Solution } from "./bounds.js";

const DECIMALS = 4;

function figure(value: number): string {
  return fixed(value, DECIMALS);
}

function sides({ left, relation, right, holds }: Claim): string {
  const broken = relation === "=" ? "≠" : ">";
  return `${figure(left)} ${holds ? relation : broken} ${figure(right)}`;
}

function caseCells({ paper, emulator }: BoundsCase, { lag }: BoundsResult): Cells {
  const line = (words: string, cellOf: (solution: Solution) => string): string[] => [
    `  ${words}`,
    cellOf(paper),
    cellOf(emulator),
  ];
  return [
    ["", "paper's timing", `emulator's, lag ${lag}`],
    ["Expected return J"],
    line("T0: teacher, no skips", (each) => figure(each.noWaitingReturn)),
    line("S: teacher", (each) => figure(each.teacherReturn)),
    line("D: policy", (each) => figure(each.policyReturn)),
    ["Proposition 1"],
    line("time, T0 − S", ({ time }) => figure(time)),
    line("quality, S − D", ({ quality }) => figure(quality)),
    line("T0 − D = time + quality", ({ claims }) => sides(claims.identity)),
    ...paper.mismatches.flatMap(({ schedule: other, skippedShare }, index) => [
      [`  With S on ${other} instead, σ = ${percent(skippedShare, 2)}`],
      line("  estimate = quality + bias", ({ mismatches }) => sides(mismatches[index].bias)),
      line("  κ", ({ mismatches }) => figure(mismatches[index].kappa)),
      line("  |bias| ≤ κ |Δσ|", ({ mismatches }) => sides(mismatches[index].kappaBound)),
    ]),
    ["Proposition 2"],
    line("ε_D, disagreements a tick", ({ disagreementRate }) => figure(disagreementRate)),
    line("Δ_Q, the costliest action", ({ largestLoss }) => figure(largestLoss)),
    line("quality = Σ advantages (Lemma 1)", ({ claims }) => sides(claims.equality)),
    line("quality ≤ H ε_D Δ_Q", ({ claims }) => sides(claims.bound)),
    line("the teacher is greedy", ({ teacherIsGreedy }) => (teacherIsGreedy ? "yes" : "no")),
    line("0 ≤ quality under a greedy teacher", ({ claims }) => sides(claims.sign)),
  ];
}

export function boundsView(result: BoundsResult): View {
  const { world, states, actions, horizon, teacher, cases, passed } = result;
  const mismatches = cases.flatMap(({ paper, emulator }) => [...paper.mismatches, ...emulator.mismatches]);
  const tables = cases.map((each) =>
    table(caseCells(each, result), {
      caption: `${each.policy} against ${teacher} on ${each.schedule}, σ = ${percent(each.paper.skippedShare, 2)}`,
    }),
  );
  return {
    facts: [`${world}: ${plural(states, "state")}, ${plural(actions, "action")}, H = ${horizon}`],
    sections: [{ title: "Exact values", blocks: tables }],
    summary: [
      table([
        ["Policy and schedule", "Time", "Quality", "Its bound"],
        ...cases.map(({ policy, schedule, emulator: { time, quality, claims } }) => [
          `${policy} on ${schedule}`,
          figure(time),
          figure(quality),
          figure(claims.bound.right),
        ]),
      ]),
    ],
    terms: [
      ["time", "what latency costs the teacher."],
      ["quality", "how far the policy is behind the teacher at the same latency."],
      ["σ", "the share of ticks that are skipped."],
    ],
    next: { words: "Next, measure that bias on a real scene", command: "tickgap bias" },
    findings: [
      present(
        passed ? "Both propositions hold." : "A proposition fails.",
        mismatches.some(({ kappaBound }) => !kappaBound.holds) &&
          "Where |bias| is over κ |Δσ|, that bound's premise is not met: the teacher's return does not follow the skipped share " +
            "as it does among independent hosts. Play teacher and policy on the same schedule, and not only with the same share of skipped ticks.",
      ),
    ],
  };
}
