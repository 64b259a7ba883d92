import type { z } from "zod";
import { prepareExperiment, schedulesOf } from "../../experiment/experiment.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions, wholeFlag } from "../../run/options.js";
import { Session } from "../../run/session.js";
import { isLog } from "../../schedules/schedules.js";
import { runSplit, type SplitResult, splitOptions } from "../split/split.js";
import { type Budget, findBudget, findSpeedUp, type SpeedUp } from "./budget.js";

/** The synthetic schedules of the paper's section S14. */
const PAPER_SCHEDULES = ["iid:0%", "iid:4%", "iid:8%", "iid:12%", "iid:16%", "iid:20%", "bursty:10%"];

export const sweepOptions = splitOptions.extend({
  schedule: splitOptions.shape.schedule.default(PAPER_SCHEDULES),
  budgetTicks: wholeFlag("<ticks>", "the longest latency that the budget's scan tries", 2, 1000).default(20),
});
export type SweepOptions = z.input<typeof sweepOptions>;

/** A split on each schedule, and each policy's latency budget. */
export interface SweepResult extends SplitResult {
  /** By label, with a speed-up for each of the policy's schedules that is a latency log. */
  readonly budgets: Readonly<Record<string, Budget & { readonly speedUps: readonly SpeedUp[] }>>;
}

/** The split along a range of schedules, by default the paper's seven, and each policy's latency budget. */
export async function sweep(options: SweepOptions = {}, context: RunContext = {}): Promise<SweepResult> {
  const checked = parseOptions(sweepOptions, options);
  return Session.open(context, async (session) => {
    const experiment = await prepareExperiment(session, "sweep", checked);
    await session.begin(experiment.plan);
    const findings = await runSplit(session, experiment, checked.baseline);
    const budgets = [];
    for (const arm of experiment.arms) {
      const budget = await findBudget(session, experiment, arm, findings.rows, checked.budgetTicks);
      const speedUps: SpeedUp[] = [];
      for (const log of schedulesOf(arm, experiment).filter(isLog))
        if (!log.isConverted) speedUps.push(await findSpeedUp(session, experiment, arm, findings.rows, log));
      budgets.push([arm.label, { ...budget, speedUps }] as const);
    }
    return { ...findings, budgets: Object.fromEntries(budgets) };
  });
}
