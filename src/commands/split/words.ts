// A split's findings in sentences.

import { describeUnseen, grouped, MetricFormat } from "../../report/numbers.js";
import { type Finding, present } from "../../report/view.js";
import type { Interval } from "../../stats/interval.js";
import type { Ideal } from "../../stats/remedy.js";
import { TEACHER } from "../../stats/rows.js";
import type { PolicySplit, ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";

export function formatOf({ definition, splits }: SplitAnalysis): MetricFormat {
  const arms = splits.flatMap(({ teacher, policies }) => [
    teacher,
    ...Object.values(policies).map(({ scores }) => scores),
  ]);
  return new MetricFormat(
    definition,
    arms.flatMap(({ noWaiting, onSchedule }) => [noWaiting, onSchedule]),
  );
}

type Known = Interval & { readonly estimate: number };

export const VERBS: Readonly<Record<Ideal, string>> = {
  "speed-up": "answer within a tick",
  retrain: "match the teacher",
};

function gainOf(ideal: Ideal, { speedGain, quality }: PolicySplit): Interval | null {
  return ideal === "speed-up" ? speedGain : quality;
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

export function saysEnough({ remedy }: PolicySplit): boolean {
  return remedy !== null && remedy !== "both" && remedy !== "inconclusive";
}

function describeOrder(policy: PolicySplit): string | undefined {
  const [harmful, other] = harmfulAlone(policy);
  if (!harmful || !other) return undefined;
  if ((gainOf(other, policy)?.estimate ?? 0) < 0) return "Do both at once, since either alone may do harm.";
  const isSure = (gainOf(harmful, policy)?.high ?? 0) < 0;
  return `First ${VERBS[other]}, since the other alone ${isSure ? "would" : "may"} do harm.`;
}

/** What a policy should do. The first sentence lacks its subject, and there is none where there is no advice. */
function describeRemedy(policy: PolicySplit, format: MetricFormat): string[] {
  const { remedy, first } = policy;
  const gaining = (ideal: Ideal): string =>
    `${VERBS[ideal]}, which gains ${format.difference(gainOf(ideal, policy))}`;
  const opening = first && `should first ${gaining(first)}.`;
  switch (remedy) {
    case null:
      return present(opening);
    case "none":
      return ["needs no remedy: its loss is within the margin."];
    case "either":
      return [`should ${VERBS["speed-up"]} or ${VERBS.retrain}: either is enough.`];
    case "both":
      return present(
        `should ${VERBS["speed-up"]} and ${VERBS.retrain}: neither is enough alone.`,
        describeOrder(policy) ?? (first && `The larger step is to ${gaining(first)}.`),
      );
    case "inconclusive":
      return [
        opening ?? "has no sure remedy.",
        `${opening ? "Whether that is enough" : "The result"} is inconclusive: ${describeSettling(policy)}.`,
      ];
    default:
      return [`should ${gaining(remedy)} and is enough.`];
  }
}

/** The policy's own loss to lateness, and how it stands to the teacher. The teacher's loss is never given as its own. */
function describeLoss(
  label: string,
  policy: PolicySplit,
  split: ScheduleSplit,
  analysis: SplitAnalysis,
): string {
  const format = formatOf(analysis);
  const [speedGain, quality, unhurried] = [policy.speedGain, policy.quality, policy.qualityNoWait].map(
    (part) => (part?.estimate === null ? null : part) as Known | null,
  );
  const isOpen = ({ low, high }: Interval): boolean => (low ?? -1) < 0 && (high ?? 1) > 0;
  const lateness = (loss: Known): string => {
    const [verb, link] = format.isGain(loss.estimate) ? ["gain", "from"] : ["lose", "to"];
    return `${isOpen(loss) ? `seems to ${verb}` : `${verb}s`} ${format.amount(Math.abs(loss.estimate))} ${link} lateness`;
  };
  const standing = (loss: Known): string => {
    const side = format.isGain(loss.estimate) ? "ahead of" : format.isGain(-loss.estimate) && "behind";
    const where = side ? `${format.amount(Math.abs(loss.estimate))} ${side}` : "level with";
    return `${isOpen(loss) ? "seems" : "is"} ${where} the teacher`;
  };
  const known = present(
    speedGain && lateness(speedGain),
    unhurried && label !== TEACHER && `with no waiting ${standing(unhurried)}`,
    !unhurried && quality && `${standing(quality)} when both wait`,
  );
  if (known.length === 0) return "cannot be split: a score that it needs is missing or undefined.";
  const lack = !split.teacher.onSchedule
    ? "a --teacher"
    : !speedGain || !unhurried
      ? "scores of teacher and policy, with and without waiting"
      : analysis.definition.margin === undefined
        ? "a --margin"
        : "intervals";
  return `${known.join(", and ")}.${policy.remedy ? "" : ` A remedy needs ${lack}.`}`;
}

/** The remedy, and then the loss behind it. */
export function describeAdvice(label: string, split: ScheduleSplit, analysis: SplitAnalysis): Finding {
  const policy = split.policies[label];
  const [[remedy, ...more], loss] = [
    describeRemedy(policy, formatOf(analysis)),
    describeLoss(label, policy, split, analysis),
  ];
  const opening = `On ${split.schedule}, ${label}`;
  return remedy ? [`${opening} ${remedy}`, ...more, `It ${loss}`] : [`${opening} ${loss}`];
}

/** The same, with what it must not be taken to mean. */
export function describeFinding(label: string, split: ScheduleSplit, analysis: SplitAnalysis): Finding {
  const policy = split.policies[label];
  return present(
    ...describeAdvice(label, split, analysis),
    needsBetterInput(policy) &&
      `Of the loss, ${formatOf(analysis).difference(policy.input)} is perception: it is lost before the policy reads its input, so training cannot mend it.`,
    saysEnough(policy) && describeUnseen(analysis),
  );
}
