// A split's findings in sentences.

import type { SceneSummary } from "../../experiment/experiment.js";
import { describeLag, describeSlowLog, describeUnseen, mayMatter } from "../../report/caveats.js";
import { grouped, MetricFormat } from "../../report/numbers.js";
import { type Finding, present, type View } from "../../report/view.js";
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

/** Each fix in a table's cell. */
export const FIX_NAMES: Readonly<Record<Ideal, string>> = { "speed-up": "speed up", retrain: "retrain" };

export const FIX_TERMS: NonNullable<View["terms"]> = [
  ["speed up", "make the policy answer within one tick."],
  ["retrain", "make the policy's decisions as good as the teacher's, at the same latency."],
];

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

/** Whether most of the gap to the teacher is lost before the policy reads its input. */
function isPerception(policy: PolicySplit): boolean {
  return needsBetterInput(policy) && (policy.input?.estimate ?? 0) > (policy.policy?.estimate ?? 0);
}

/** For a table's cell. */
export function nameFix(ideal: Ideal, policy: PolicySplit): string {
  return ideal === "retrain" && isPerception(policy) ? "improve perception" : FIX_NAMES[ideal];
}

/** For a sentence. */
function nounOf(ideal: Ideal, policy: PolicySplit): string {
  return ideal === "speed-up" ? "a speed-up" : isPerception(policy) ? "better perception" : "retraining";
}

/** The verdict, for a table's cell. */
export function nameRemedy(policy: PolicySplit, margin: number | undefined): string {
  const { remedy, first } = policy;
  if (first && (remedy === "inconclusive" || remedy === null))
    return `${nameFix(first, policy)} (may not be enough)`;
  const [, harmless] = harmfulAlone(policy);
  if (remedy === "both" && harmless && (gainOf(harmless, policy)?.estimate ?? 0) >= 0)
    return `both, first ${nameFix(harmless, policy)}`;
  if (remedy === "none" && fallsShortOfPaused(policy, margin)) return "only the loop's lag";
  return remedy === "speed-up" || remedy === "retrain" ? nameFix(remedy, policy) : (remedy ?? "–");
}

function describeSettling({ seedsToSettle }: PolicySplit): string {
  if (seedsToSettle === null) return "More seeds are unlikely to settle it.";
  // Rounded up to two digits, since it rests on estimates that more seeds will move.
  const step = 10 ** Math.max(0, String(seedsToSettle).length - 2);
  return `About ${grouped(Math.ceil(seedsToSettle / step) * step)} seeds would probably settle it.`;
}

export function claimsEnough({ remedy }: PolicySplit): boolean {
  return remedy !== null && remedy !== "both" && remedy !== "inconclusive";
}

function describeOrder(policy: PolicySplit): string | undefined {
  const [harmful, other] = harmfulAlone(policy);
  if (!harmful || !other) return undefined;
  if ((gainOf(other, policy)?.estimate ?? 0) < 0)
    return "Do both at once, since either alone may lower the score.";
  const isSure = (gainOf(harmful, policy)?.high ?? 0) < 0;
  return `Start with ${nounOf(other, policy)}, since ${nounOf(harmful, policy)} alone ${isSure ? "would" : "may"} lower the score.`;
}

/** The fix whose remaining loss is estimated to be within the margin, though its interval is not. */
function likeliestFix(
  { speedUpLeaves, retrainLeaves }: PolicySplit,
  margin = 0,
): readonly [Ideal, Interval] | undefined {
  const left = [
    ["speed-up", speedUpLeaves],
    ["retrain", retrainLeaves],
  ] as const;
  return left
    .flatMap(([ideal, loss]) => (loss && (loss.estimate ?? margin) < margin ? [[ideal, loss] as const] : []))
    .sort(([, one], [, other]) => (one.estimate ?? 0) - (other.estimate ?? 0))[0];
}

/** What an inconclusive run does suggest. The first sentence lacks its subject. */
function describeInconclusive(policy: PolicySplit, run: Run, opening?: string | null): string[] {
  const [{ margin = 0 }, format] = [run.definition, formatOf(run)];
  const settling = !policy.slowLog && describeSettling(policy);
  if (opening) return present(opening, "This run cannot show whether that is enough.", settling);
  if ([policy.gap, policy.speedGain].every((loss) => (loss?.estimate ?? margin) < margin))
    return present("may need no fix, but this run cannot show that its loss is within the margin.", settling);
  const [ideal, left] = likeliestFix(policy, margin) ?? [];
  if (!ideal)
    return present("loses too uncertain an amount to choose between a speed-up and retraining.", settling);
  return present(
    `may need only ${nounOf(ideal, policy)}, but this run cannot confirm that.`,
    `The remaining loss would be ${format.difference(left)}.`,
    settling,
  );
}

/** What a policy needs. The first sentence lacks its subject, and there is none where there is no advice. */
function describeRemedy(policy: PolicySplit, run: Run, isEnough: boolean): string[] {
  const { remedy, first } = policy;
  const gaining = (ideal: Ideal): string =>
    `${nounOf(ideal, policy)}, which would gain ${formatOf(run).difference(gainOf(ideal, policy))}`;
  const opening = first && `gains most from ${gaining(first)}.`;
  const nearly = "bring it within the margin of its zero-latency score";
  const retraining = nounOf("retrain", policy);
  switch (remedy) {
    case null:
      return present(opening);
    case "none":
      return [
        isEnough
          ? "needs no fix: its loss is within the margin."
          : "is within the margin of its zero-latency score.",
      ];
    case "either":
      return [`needs a speed-up or ${retraining}: either ${isEnough ? "is enough" : `would ${nearly}`}.`];
    case "both":
      return present(
        `needs both a speed-up and ${retraining}.`,
        "Neither is enough alone.",
        describeOrder(policy) ?? (first && `The larger gain is from ${gaining(first)}.`),
      );
    case "inconclusive":
      return describeInconclusive(policy, run, opening);
    default:
      return [`needs ${gaining(remedy)} and ${isEnough ? "be enough" : nearly}.`];
  }
}

/** The policy's own loss to latency, and how it compares with the teacher. The teacher's loss is never given as its own. */
function describeLoss(
  label: string,
  policy: PolicySplit,
  split: ScheduleSplit,
  analysis: SplitAnalysis,
): string {
  const format = formatOf(analysis);
  const [speedGain, quality, atZero] = [policy.speedGain, policy.quality, policy.qualityNoWait].map(
    (part) => (part?.estimate === null ? null : part) as Known | null,
  );
  const isOpen = ({ low, high }: Interval): boolean => (low ?? -1) < 0 && (high ?? 1) > 0;
  const latencyCost = (loss: Known): string => {
    const [verb, link] = format.isGain(loss.estimate) ? ["gain", "from"] : ["lose", "to"];
    return `${isOpen(loss) ? `seems to ${verb}` : `${verb}s`} ${format.amount(Math.abs(loss.estimate))} ${link} latency`;
  };
  const standing = (loss: Known): string => {
    const side = format.isGain(loss.estimate) ? "ahead of" : format.isGain(-loss.estimate) && "behind";
    const where = side ? `${format.amount(Math.abs(loss.estimate))} ${side}` : "level with";
    return `${isOpen(loss) ? "seems" : "is"} ${where} the teacher`;
  };
  const known = present(
    speedGain && latencyCost(speedGain),
    label !== TEACHER &&
      (quality
        ? `${standing(quality)} at the same latency`
        : atZero && `${standing(atZero)} at zero latency`),
  );
  if (known.length === 0) return "cannot be split: a score that it needs is missing or undefined.";
  const lack = !split.teacher.onSchedule
    ? "give a --teacher, which is a better policy to compare with"
    : !speedGain || !atZero
      ? "score both teacher and policy at zero latency too"
      : analysis.definition.margin === undefined
        ? "give a --margin, which is the largest loss that you accept"
        : "play enough seeds for intervals";
  return `${known.join(", and ")}.${policy.remedy ? "" : ` To choose between a speed-up and retraining, ${lack}.`}`;
}

/** Why a remedy that reaches the zero-latency score may still not be enough. */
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
    describeRemedy(policy, run, shortfall.length === 0),
    describeLoss(label, policy, split, run),
  ];
  const opening = `On ${split.schedule}, ${label}`;
  if (!remedy) return [`${opening} ${loss}`];
  // The first sentence heads the page, where it must not stand without its shortfall.
  const [but, ...advice] = shortfall;
  const verdict = but ? `${remedy.slice(0, -1)}, b${but.slice(1)}` : remedy;
  return [`${opening} ${verdict}`, ...more, `${label} ${loss}`, ...advice];
}

/** The same, with what it must not be taken to mean. */
export function describeFinding(label: string, split: ScheduleSplit, run: Run): Finding {
  const policy = split.policies[label];
  return present(
    ...describeAdvice(label, split, run),
    needsBetterInput(policy) &&
      `Of the loss, ${formatOf(run).difference(policy.input)} comes from perception: the input of the policy lacks that information, so retraining cannot recover it.`,
    policy.slowLog && describeSlowLog(policy.slowLog),
    claimsEnough(policy) && describeUnseen(run),
  );
}
