// A split's findings in sentences.

import type { SceneSummary } from "../../experiment/experiment.js";
import { describeLag, describeSlowLog, describeUnseen, mayMatter } from "../../report/caveats.js";
import { grouped, MetricFormat } from "../../report/numbers.js";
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

/** Imported episodes come with no timing, and perhaps no scene. */
type Run = SplitAnalysis & { readonly scene?: string | null } & Partial<Pick<SceneSummary, "timing">>;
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

/** A remedy is measured from no waiting. The user's own evaluation shows the paused score, which may be out of its reach. */
function fallsShortOfPaused(
  { remedy, loopLag, overclaim }: PolicySplit,
  margin: number | undefined,
): boolean {
  return mayMatter(loopLag, margin) || (remedy === "none" && mayMatter(overclaim.paused, margin));
}

/** For a table's cell. */
export function nameRemedy(policy: PolicySplit, margin: number | undefined): string {
  const { remedy, first, input, policy: rest } = policy;
  const isPerception = needsBetterInput(policy) && (input?.estimate ?? 0) > (rest?.estimate ?? 0);
  const nameOf = (ideal: Ideal): string =>
    ideal === "retrain" && isPerception ? "perceive better" : VERBS[ideal];
  if (first && (remedy === "inconclusive" || remedy === null)) return `first ${nameOf(first)}`;
  const [, harmless] = harmfulAlone(policy);
  if (remedy === "both" && harmless && (gainOf(harmless, policy)?.estimate ?? 0) >= 0)
    return `both, first ${nameOf(harmless)}`;
  if (remedy === "none" && fallsShortOfPaused(policy, margin)) return "cut the lag";
  return remedy === "speed-up" || remedy === "retrain" ? nameOf(remedy) : (remedy ?? "–");
}

function describeSettling({ seedsToSettle }: PolicySplit): string {
  if (seedsToSettle === null) return "more seeds are not expected to settle it";
  // Rounded up to two digits, since it rests on estimates that more seeds will move.
  const step = 10 ** Math.max(0, String(seedsToSettle).length - 2);
  return `roughly ${grouped(Math.ceil(seedsToSettle / step) * step)} seeds would probably settle it`;
}

export function claimsEnough({ remedy }: PolicySplit): boolean {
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
function describeRemedy(policy: PolicySplit, format: MetricFormat, isEnough: boolean): string[] {
  const { remedy, first, slowLog } = policy;
  const gaining = (ideal: Ideal): string =>
    `${VERBS[ideal]}, which gains ${format.difference(gainOf(ideal, policy))}`;
  const opening = first && `should first ${gaining(first)}.`;
  switch (remedy) {
    case null:
      return present(opening);
    case "none":
      return [
        isEnough
          ? "needs no remedy: its loss is within the margin."
          : "comes within the margin of no waiting.",
      ];
    case "either":
      return [
        `should ${VERBS["speed-up"]} or ${VERBS.retrain}: either ${isEnough ? "is enough" : "comes within the margin of no waiting"}.`,
      ];
    case "both":
      return present(
        `should ${VERBS["speed-up"]} and ${VERBS.retrain}: neither is enough alone.`,
        describeOrder(policy) ?? (first && `The larger step is to ${gaining(first)}.`),
      );
    case "inconclusive":
      return [
        opening ?? "has no sure remedy.",
        `${opening ? "Whether that is enough" : "The result"} is inconclusive${slowLog ? "" : `: ${describeSettling(policy)}`}.`,
      ];
    default:
      return [
        `should ${gaining(remedy)} and ${isEnough ? "is enough" : "comes within the margin of no waiting"}.`,
      ];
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

/** Why a remedy that reaches the score with no waiting may still not be enough. */
function describeShortfall(label: string, policy: PolicySplit, run: Run): string[] {
  const [{ margin }, format, { loopLag, overclaim }] = [run.definition, formatOf(run), policy];
  if (!claimsEnough(policy) || !fallsShortOfPaused(policy, margin)) return [];
  if (mayMatter(loopLag, margin)) return describeLag(label, loopLag, format, run);
  return [
    `But with the lag, it loses ${format.difference(overclaim.paused)} of its paused score, which may be more than the margin.`,
  ];
}

/** The remedy, and then the loss behind it. */
export function describeAdvice(label: string, split: ScheduleSplit, run: Run): Finding {
  const policy = split.policies[label];
  const shortfall = describeShortfall(label, policy, run);
  const [[remedy, ...more], loss] = [
    describeRemedy(policy, formatOf(run), shortfall.length === 0),
    describeLoss(label, policy, split, run),
  ];
  const opening = `On ${split.schedule}, ${label}`;
  if (!remedy) return [`${opening} ${loss}`];
  // The first sentence heads the page, where it must not stand without its shortfall.
  const [but, ...advice] = shortfall;
  const verdict = but ? `${remedy.slice(0, -1)}, b${but.slice(1)}` : remedy;
  return [`${opening} ${verdict}`, ...more, `It ${loss}`, ...advice];
}

/** The same, with what it must not be taken to mean. */
export function describeFinding(label: string, split: ScheduleSplit, run: Run): Finding {
  const policy = split.policies[label];
  return present(
    ...describeAdvice(label, split, run),
    needsBetterInput(policy) &&
      `Of the loss, ${formatOf(run).difference(policy.input)} is perception: it is lost before the policy reads its input, so training cannot mend it.`,
    policy.slowLog && describeSlowLog(policy.slowLog),
    claimsEnough(policy) && describeUnseen(run),
  );
}
