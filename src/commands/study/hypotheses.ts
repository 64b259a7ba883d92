import type { Metric } from "../../engine/metric.js";
import { type Agreement, CONTRASTS, compareWith, judge, type Support } from "../../stats/hypothesis.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, SENTENCE_TEACHER, type Side, TEACHER } from "../../stats/rows.js";
import type { Unit } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import type { ScheduleSplit } from "../../stats/split-types.js";
import { type Hypothesis, type Study, StudyFault } from "./study-file.js";

/** A hypothesis with nothing left out. */
export type Claim = Omit<Hypothesis, keyof Side | "minus"> & Side & { readonly minus?: Side };

export type Tested = Claim & {
  readonly found: Interval;
  /** Null for a figure that has no verdict line. */
  readonly verdict: Support | null;
  /** With a published figure: whether ours agrees. */
  readonly agreement?: Agreement | null;
};

/** What a study will play and split, which is what its hypotheses can be about. */
export interface Design {
  readonly cells: readonly Side[];
  /** Each policy on each schedule that it is split on. */
  readonly splits: readonly Side[];
}

const UNDEFINED: Interval = { estimate: null, low: null, high: null };

function choose(
  given: string | undefined,
  obvious: readonly string[],
  valid: readonly string[],
  path: (string | number)[],
): string {
  const choice = given ?? (new Set(obvious).size === 1 ? obvious[0] : undefined);
  if (choice !== undefined && valid.includes(choice)) return choice;
  const known = [...new Set(valid)].join(", ");
  throw new StudyFault(
    path,
    choice === undefined ? `say which of ${known} is meant.` : `"${choice}" is not one of ${known}.`,
  );
}

/** Fills in what the hypotheses leave out, and refuses any that the design could not answer, before anything is played. */
export function stateClaims({ hypotheses, baseline }: Study, { cells, splits }: Design): Claim[] {
  const armsOf = (places: readonly Side[]): string[] => places.map(({ arm }) => arm);
  const schedulesOf = (places: readonly Side[], arm: string): string[] =>
    places.filter((place) => place.arm === arm).map(({ schedule }) => schedule);
  const teacherSplits = splits.map(({ schedule }) => ({ arm: TEACHER, schedule }));
  const locate = (given: Partial<Side>, valid: readonly Side[], path: (string | number)[]): Side => {
    const arm = choose(given.arm, armsOf(splits), armsOf(valid), [...path, "arm"]);
    const obvious = schedulesOf([...splits, ...teacherSplits], arm);
    return { arm, schedule: choose(given.schedule, obvious, schedulesOf(valid, arm), [...path, "schedule"]) };
  };

  return hypotheses.map(({ minus, ...hypothesis }, index) => {
    const path = ["hypotheses", index];
    const { contrast } = hypothesis;
    if (contrast === "score") {
      const place = locate(hypothesis, cells, path);
      return {
        ...hypothesis,
        ...place,
        ...(minus && { minus: locate({ ...place, ...minus }, cells, [...path, "minus"]) }),
      };
    }
    const ofTeacher = contrast === "time" || contrast === "loopLag";
    const given = contrast === "time" ? { arm: TEACHER, ...hypothesis } : hypothesis;
    const place = locate(given, ofTeacher ? [...splits, ...teacherSplits] : splits, path);
    const lacking = (what: string): StudyFault =>
      new StudyFault([...path, "contrast"], `${contrast} needs ${what}.`);
    if (contrast === "improvement" && (baseline ?? place.arm) === place.arm)
      throw lacking("another arm as the study's baseline");
    const needsTeacher = !["speedGain", "loopLag", "improvement"].includes(contrast);
    if (needsTeacher && !armsOf(cells).some((arm) => arm.startsWith(TEACHER))) throw lacking("a teacher");
    if ((contrast === "input" || contrast === "policy") && !armsOf(cells).includes(SENTENCE_TEACHER))
      throw lacking("a scene with a sentence teacher");
    return { ...hypothesis, ...place };
  });
}

/** Each claim's figure and verdict. Scores come from the same draws of games as the split does. */
export function testClaims(
  claims: readonly Claim[],
  {
    splits,
    rows,
    definition,
    unit,
  }: { splits: readonly ScheduleSplit[]; rows: readonly EpisodeRow[]; definition: Metric; unit: Unit },
): Tested[] {
  const scored = claims
    .filter(({ contrast }) => contrast === "score")
    .flatMap((claim) => [claim, claim.minus ?? claim]);
  const needed = rows.filter((row) =>
    scored.some(({ arm, schedule }) => row.arm === arm && row.schedule === schedule),
  );
  const scores = needed.length > 0 ? new Scores(needed, definition, unit, rows) : undefined;
  const figureOf = ({ contrast, arm, schedule, minus }: Claim): Interval | null | undefined => {
    if (contrast !== "score") {
      const split = splits.find((each) => each.schedule === schedule);
      return split && CONTRASTS[contrast](split, split.policies[arm]);
    }
    const [score, other] = [scores?.of(arm, schedule), minus && scores?.of(minus.arm, minus.schedule)];
    return (other ? score?.minus(other) : score)?.interval();
  };
  return claims.map((claim) => {
    const found = figureOf(claim) ?? UNDEFINED;
    const verdict = (claim.above ?? claim.below) === undefined ? null : judge(found, claim);
    return {
      ...claim,
      found,
      verdict,
      ...(claim.published && { agreement: compareWith(found, claim.published) }),
    };
  });
}
