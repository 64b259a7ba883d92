import type { Counts } from "../engine/metric.js";
import { DISPOSALS, type Disposal, isBeyondRepair, REJECTION_OF } from "./disposal.js";
import type { Line } from "./line.js";
import type { Part } from "./parts.js";

/** The count that each cost weighs. */
export const COUNT_OF_COST = {
  escape: "escapes",
  falseRejection: "falseRejections",
  lineStop: "lineStops",
  escalation: "escalations",
  rework: "reworks",
} as const satisfies Record<keyof Line["costs"], string>;

export type Cause = keyof typeof COUNT_OF_COST;
export const CAUSES = Object.keys(COUNT_OF_COST) as Cause[];

const NAMES: ReadonlySet<unknown> = new Set(DISPOSALS.map(({ action }) => action));

export function isDisposal(answer: unknown): answer is Disposal {
  return NAMES.has(answer);
}

/** What became of an episode's parts. */
export class Tally {
  parts = 0;
  defective = 0;
  passes = 0;
  rejections = 0;
  reworks = 0;
  escalations = 0;
  late = 0;
  escapes = 0;
  falseRejections = 0;
  wrongBins = 0;
  lineStops = 0;

  record({ defect }: Part, disposal: Disposal): void {
    this.parts++;
    if (defect) this.defective++;
    if (disposal === "pass") {
      this.passes++;
      if (defect) this.escapes++;
    } else if (disposal === "rework") {
      this.reworks++;
      // Otherwise reworking everything would be a cheap way never to ship a defect.
      if (defect && isBeyondRepair(defect)) this.escapes++;
    } else if (disposal === "escalate") {
      this.escalations++;
    } else {
      this.rejections++;
      if (!defect) this.falseRejections++;
      else if (disposal !== REJECTION_OF[defect.kind]) this.wrongBins++;
    }
  }

  counts(costs: Line["costs"]): Counts {
    const cost = CAUSES.reduce((total, cause) => total + costs[cause] * this[COUNT_OF_COST[cause]], 0);
    return { cost, ...(this as object) };
  }
}
