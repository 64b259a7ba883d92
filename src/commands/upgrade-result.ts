// A result of format version 1, given the keys that a report now reads.

import type { Result } from "../run/result.js";
import type { ScheduleSplit } from "../stats/split-types.js";
import { type BreakEven, findBreakEven } from "../switch/break-even.js";
import type { Budget, SpeedUp } from "./sweep/budget.js";

interface Stored extends Result {
  readonly splits?: readonly ScheduleSplit[];
  readonly budgets?: Readonly<Record<string, Budget & { readonly speedUps: readonly SpeedUp[] }>>;
  readonly breakEven?: BreakEven;
  readonly resampled?: string;
}

function upgradeSplit(split: ScheduleSplit): ScheduleSplit {
  const policies = Object.entries(split.policies).map(([label, policy]) => [
    label,
    { ...policy, first: null, speedUpLeaves: policy.qualityNoWait, retrainLeaves: split.time },
  ]);
  return { ...split, policies: Object.fromEntries(policies) };
}

/** Its scans stopped at the first step that might cost too much, so they have only the safe end. */
function upgradeBudgets(budgets: NonNullable<Stored["budgets"]>): Stored["budgets"] {
  const opened = <Scan extends Budget | SpeedUp>(scan: Scan): Scan =>
    scan.end === "found" ? { ...scan, end: "unsettled" } : scan;
  return Object.fromEntries(
    Object.entries(budgets).map(([label, budget]) => {
      const speedUps = budget.speedUps.map((each) => ({ ...opened(each), tooSlowAt: null }));
      return [label, { ...opened(budget), tooSlowFromMs: null, tooSlowFromTicks: null, speedUps }];
    }),
  );
}

/** Its figures stay as they were saved. */
export function upgradeResult(result: Stored): Result {
  if (result.version !== 1) return result;
  const { splits, budgets, breakEven, resampled, plan } = result;
  const unit = plan.command === "play" ? "seed" : "game";
  return {
    ...result,
    ...(resampled && { unit, plan: { ...plan, options: { ...plan.options, unit } } }),
    ...(splits && { splits: splits.map(upgradeSplit) }),
    ...(budgets && { budgets: upgradeBudgets(budgets) }),
    ...(breakEven && { breakEven: findBreakEven(breakEven.scan) }),
  };
}
