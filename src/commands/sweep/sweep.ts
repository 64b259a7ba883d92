import { z } from "zod";
import { schedulesOf } from "../../experiment/experiment.js";
import { prepareSuite } from "../../experiment/suite.js";
import { InputError, option } from "../../io/input-error.js";
import type { RunContext } from "../../run/context.js";
import { flag, parseOptions, wholeFlag, wholeOption } from "../../run/options.js";
import { Session } from "../../run/session.js";
import { isLog } from "../../schedules/schedules.js";
import { TEACHER } from "../../stats/rows.js";
import { checkRequiredLabels, checkSplitRequirements, parseRequirements } from "../requirements.js";
import { runSplit, type SplitResult, splitOptions, splitRunner } from "../split/split.js";
import { type Budget, findBudget, findSpeedUp, type SpeedUp } from "./budget.js";
import { type HorizonScan, horizonSettingOf, scanHorizons } from "./horizons.js";

/** The synthetic schedules of the paper's section S14. */
const PAPER_SCHEDULES = ["iid:0%", "iid:4%", "iid:8%", "iid:12%", "iid:16%", "iid:20%", "bursty:10%"];

export const sweepOptions = splitOptions.extend({
  schedule: splitOptions.shape.schedule.default(PAPER_SCHEDULES),
  budgetTicks: wholeFlag("<ticks>", "the longest latency that the budget's scan tries", 2, 1000).default(20),
  horizon: flag(
    "<ticks...>",
    "also play each policy's execute= or every= at these values",
    (z.array(wholeOption(1, 10_000)).min(1).max(100) as z.ZodType<number[], readonly number[]>).optional(),
  ),
});
export type SweepOptions = z.input<typeof sweepOptions>;

/** A split on each schedule, and each policy's latency budget. */
export interface SweepResult extends SplitResult {
  /** By label, with a speed-up for each of the policy's schedules that is a latency log. */
  readonly budgets: Readonly<Record<string, Budget & { readonly speedUps: readonly SpeedUp[] }>>;
  /** With `horizon`. */
  readonly horizons?: readonly HorizonScan[];
}

/** The split along a range of schedules, by default the paper's seven, and each policy's latency budget. */
export async function sweep(options: SweepOptions = {}, context: RunContext = {}): Promise<SweepResult> {
  const checked = parseOptions(sweepOptions, options);
  const required = parseRequirements(checked.require);
  return Session.open(context, async (session) => {
    const { suite, plan } = await prepareSuite(session, "sweep", checked);
    const [experiment] = suite;
    if (suite.some(({ facts }) => facts.tickMs !== experiment.facts.tickMs))
      throw new InputError(
        "a budget is scanned tick by tick, so the tasks need one tick. Sweep each by itself.",
        option("scene"),
      );
    if (checked.horizon && !experiment.arms.some(horizonSettingOf))
      throw new InputError(
        "no policy has a horizon to vary. Give one execute= or every=, as in policy.py,execute=8.",
        option("horizon"),
      );
    checkRequiredLabels(required, [TEACHER, ...suite[0].arms.map(({ label }) => label)]);
    await session.begin(plan);
    const runner = splitRunner(session, suite);
    const findings = await runSplit(runner, checked.baseline);
    const gate = checkSplitRequirements(required, findings);
    const budgets = [];
    const horizons: HorizonScan[] = [];
    for (const arm of experiment.arms) {
      const budget = await findBudget(runner, arm, findings.rows, checked.budgetTicks);
      const speedUps: SpeedUp[] = [];
      for (const log of schedulesOf(arm, experiment).filter(isLog))
        if (!log.isConverted) speedUps.push(await findSpeedUp(runner, arm, findings.rows, log));
      budgets.push([arm.label, { ...budget, speedUps }] as const);
      if (checked.horizon)
        horizons.push(...(await scanHorizons(runner, arm, findings.rows, [...new Set(checked.horizon)])));
    }
    return {
      ...findings,
      ...gate,
      budgets: Object.fromEntries(budgets),
      ...(checked.horizon && { horizons }),
    };
  });
}
