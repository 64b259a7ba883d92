import { GATE_PERCENT } from "../../emulator/gate.js";
import { type ListBlock, table, type View } from "../../report/view.js";
import { sum } from "../../stats/moments.js";
import type { FidelityFindings, FidelityMismatch } from "./check.js";

const MISMATCHES_SHOWN = 10;

function mismatchList({
  file,
  line,
  policy,
  seed,
  differences,
  cause,
  replays,
  divergesAt,
}: FidelityMismatch): ListBlock {
  const figures = differences.map(({ count, recorded, emulated }) => {
    if (count === "action") return `another action from step ${recorded}`;
    return count === "end"
      ? `end by tick ${recorded} live, ${emulated === null ? "later" : `at ${emulated}`} emulated`
      : `${count} ${recorded} live, ${emulated} emulated`;
  });
  const reason =
    cause === "timing"
      ? `timing, since the recorded answers do not reproduce ${replays ? "most of this policy's episodes" : "it either"}`
      : divergesAt === null
        ? "the policy or the scene does not repeat from its seed; the timing is right"
        : `the policy, which chooses another action at tick ${divergesAt}; the recorded answers do reproduce it`;
  return {
    caption: `${file}, line ${line}: ${policy}, seed ${seed}`,
    items: [figures.join("; "), `Likely cause: ${reason}.`],
  };
}

export function fidelityView({ passed, policies, mismatches }: Omit<FidelityFindings, "warnings">): View {
  const rows = Object.entries(policies).map(([label, { episodes, matched, replayed }]) =>
    [label, episodes, matched, replayed].map(String),
  );
  const failing = Object.keys(policies).filter((label) => !policies[label].passed);
  const blocks = [
    ...mismatches.slice(0, MISMATCHES_SHOWN).map(mismatchList),
    mismatches.length > MISMATCHES_SHOWN && `--json lists the other ${mismatches.length - MISMATCHES_SHOWN}.`,
    table([["Policy", "Episodes", "Match with the policy", "Match with recorded answers"], ...rows]),
  ];
  const total = (key: "matched" | "episodes"): number =>
    sum(Object.values(policies).map((tally) => tally[key]));
  const verdict = passed
    ? `The fidelity check passed: the emulator reproduces ${total("matched")} of ${total("episodes")} live episodes, and at least ${GATE_PERCENT}% of each policy's.`
    : `The fidelity check failed: the emulator reproduces under ${GATE_PERCENT}% of the live episodes of ${failing.join(" and ")}.`;
  return {
    sections: [{ title: "The fidelity check", blocks }],
    findings: [[verdict]],
    next: { words: "Next, record live play of your own", command: "tickgap live --help" },
  };
}
