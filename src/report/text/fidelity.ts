import { GATE_PERCENT } from "../../emulator/gate.js";
import type { GateFindings, GateMismatch } from "../../study/fidelity/gate.js";
import { blocks, table } from "./layout.js";

const MISMATCHES_SHOWN = 10;

function renderMismatch({
  file,
  line,
  policy,
  seed,
  differences,
  cause,
  replays,
  divergesAt,
}: GateMismatch): string {
  const figures = differences.map(({ count, recorded, emulated }) =>
    count === "end"
      ? `end by tick ${recorded} live, ${emulated === null ? "later" : `at ${emulated}`} emulated`
      : `${count} ${recorded} live, ${emulated} emulated`,
  );
  const reason =
    cause === "timing"
      ? `timing, since the recorded buttons do not reproduce ${replays ? "most of this policy's episodes" : "it either"}`
      : `the policy, which chooses otherwise at tick ${divergesAt}; the recorded buttons do reproduce it`;
  return `${file}, line ${line}: ${policy}, seed ${seed}\n  ${figures.join("; ")}\n  Likely cause: ${reason}.`;
}

type Gate = Omit<GateFindings, "warnings">;

/** A header row, and a row for each policy. */
export function gateTable({ policies }: Gate): string[][] {
  const rows = Object.entries(policies).map(([label, { episodes, matched, replayed }]) =>
    [label, episodes, matched, replayed].map(String),
  );
  return [["Policy", "Episodes", "Match by deciding again", "Match by replaying"], ...rows];
}

export function describeGate({ passed, policies }: Gate): string {
  const failing = Object.keys(policies).filter((label) => !policies[label].passed);
  return passed
    ? `The gate passed: the emulator reproduces at least ${GATE_PERCENT}% of each policy's live episodes.`
    : `The gate failed: the emulator reproduces under ${GATE_PERCENT}% of the live episodes of ${failing.join(" and ")}.`;
}

export function renderFidelity(gate: Gate): string {
  const shown = gate.mismatches.slice(0, MISMATCHES_SHOWN).map(renderMismatch);
  const hidden = gate.mismatches.length - shown.length;
  if (hidden > 0) shown.push(`--json lists the other ${hidden}.`);
  return blocks(shown.join("\n"), table(gateTable(gate)), describeGate(gate));
}
