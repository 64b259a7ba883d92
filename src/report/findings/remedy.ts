// A remedy in words, for the terminal and the HTML page.
import type { Interval } from "../../stats/interval.js";
import type { Ideal } from "../../stats/remedy.js";
import type { PolicySplit, SplitAnalysis } from "../../stats/split-types.js";
import { unseenShare } from "../../stats/unseen.js";
import { grouped, type MetricFormat } from "../numbers.js";

const VERBS: Readonly<Record<Ideal, string>> = {
  "speed-up": "answer within a tick",
  retrain: "match the teacher",
};

export interface RemedyEffect {
  readonly name: string;
  readonly gains: Interval;
  readonly leaves: Interval | null;
}

function gainOf(ideal: Ideal, { speedGain, quality }: PolicySplit): Interval | null {
  return ideal === "speed-up" ? speedGain : quality;
}

/** What each remedy gains and leaves, the larger gain first. */
export function remedyEffects(policy: PolicySplit): RemedyEffect[] {
  const { speedGain, speedUpLeaves, quality, retrainLeaves } = policy;
  const effects: RemedyEffect[] = [];
  if (speedGain) effects.push({ name: "Answer within a tick", gains: speedGain, leaves: speedUpLeaves });
  if (quality) effects.push({ name: "Match the teacher", gains: quality, leaves: retrainLeaves });
  return effects.sort((one, other) => (other.gains.estimate ?? 0) - (one.gains.estimate ?? 0));
}

/** Whether the advice is to match the teacher, where training alone cannot. */
export function needsBetterInput({ remedy, first, limitedByInput = false }: PolicySplit): boolean {
  return (
    limitedByInput &&
    (first === "retrain" || remedy === "retrain" || remedy === "either" || remedy === "both")
  );
}

/** The remedy that would do harm alone, and the other. */
function harmfulAlone(policy: PolicySplit): readonly [] | readonly [harmful: Ideal, other: Ideal] {
  const orders = [
    ["speed-up", "retrain"],
    ["retrain", "speed-up"],
  ] as const;
  return orders.find(([ideal]) => (gainOf(ideal, policy)?.estimate ?? 0) < 0) ?? [];
}

/** For a table's cell. */
export function nameRemedy(policy: PolicySplit): string {
  const { remedy, first, input, policy: rest } = policy;
  const isPerception = needsBetterInput(policy) && (input?.estimate ?? 0) > (rest?.estimate ?? 0);
  const nameOf = (ideal: Ideal): string =>
    ideal === "retrain" && isPerception ? "perceive better" : VERBS[ideal];
  if (first && (remedy === "inconclusive" || remedy === null)) return `first ${nameOf(first)}`;
  const [, harmless] = harmfulAlone(policy);
  if (remedy === "both" && harmless && (gainOf(harmless, policy)?.estimate ?? 0) >= 0)
    return `both, first ${nameOf(harmless)}`;
  return remedy === "speed-up" || remedy === "retrain" ? nameOf(remedy) : (remedy ?? "–");
}

function describeSettling({ seedsToSettle }: PolicySplit): string {
  if (seedsToSettle === null) return "more seeds are not expected to settle it";
  // Rounded up to two digits, since it rests on estimates that more seeds will move.
  const step = 10 ** Math.max(0, String(seedsToSettle).length - 2);
  return `roughly ${grouped(Math.ceil(seedsToSettle / step) * step)} seeds would probably settle it`;
}

function describeOrder(policy: PolicySplit): string {
  const [harmful, other] = harmfulAlone(policy);
  if (!harmful || !other) return "";
  if ((gainOf(other, policy)?.estimate ?? 0) < 0) return " Do both at once, since either alone may do harm.";
  const isSure = (gainOf(harmful, policy)?.high ?? 0) < 0;
  return ` First ${VERBS[other]}, since the other alone ${isSure ? "would" : "may"} do harm.`;
}

/** What a policy should do, as the rest of a sentence that begins with its name. Undefined where there is no advice. */
export function describeRemedy(policy: PolicySplit, format: MetricFormat): string | undefined {
  const { remedy, first } = policy;
  const gaining = (ideal: Ideal): string =>
    `${VERBS[ideal]}, which gains ${format.difference(gainOf(ideal, policy))}`;
  const opening = first && `should first ${gaining(first)}.`;
  switch (remedy) {
    case null:
      return opening ?? undefined;
    case "none":
      return "needs no remedy: its loss is within the margin.";
    case "either":
      return `should ${VERBS["speed-up"]} or ${VERBS.retrain}: either is enough.`;
    case "both": {
      const order = describeOrder(policy) || (first ? ` The larger step is to ${gaining(first)}.` : "");
      return `should ${VERBS["speed-up"]} and ${VERBS.retrain}: neither is enough alone.${order}`;
    }
    case "inconclusive":
      return opening
        ? `${opening} Whether that is enough is inconclusive: ${describeSettling(policy)}.`
        : `has no sure remedy. The result is inconclusive: ${describeSettling(policy)}.`;
    default:
      return `should ${gaining(remedy)} and is enough.`;
  }
}

/** No interval bounds a failure that never occurred, so a verdict that something is enough says how rare one could be. */
export function describeUnseen(sample: Pick<SplitAnalysis, "seeds" | "games" | "resampled">): string {
  const share = 100 * unseenShare(sample[sample.resampled]);
  return `A failure that strikes under ${Number(share.toPrecision(2))}% of episodes could have been missed.`;
}

export function saysEnough({ remedy }: PolicySplit): boolean {
  return remedy !== null && remedy !== "both" && remedy !== "inconclusive";
}
