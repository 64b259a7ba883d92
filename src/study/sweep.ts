import { prepareExperiment } from "./experiment/experiment.js";
import type { RunContext } from "./run/context.js";
import { listOption, parseOptions, wholeOption } from "./run/options.js";
import { Session } from "./run/session.js";
import { runSplit, type SplitOptions, type SplitResult, splitOptions } from "./split.js";
import { type Budget, findBudget, findSpeedUp, type SpeedUp } from "./sweep/budget.js";

/** The options of `split`, and how far the budget's scan goes. */
export interface SweepOptions extends SplitOptions {
  /** The longest latency that the budget's scan tries, in ticks, from 2 to 1,000. The default is 20. */
  readonly budgetTicks?: number;
}

/** A split on each schedule, and each policy's latency budget. */
export interface SweepResult extends SplitResult {
  /** By label, with a speed-up for each of the policy's schedules that is a latency log. */
  readonly budgets: Readonly<Record<string, Budget & { readonly speedUps: readonly SpeedUp[] }>>;
}

/** The synthetic schedules of the paper's section S14. */
const PAPER_SCHEDULES = ["iid:0%", "iid:4%", "iid:8%", "iid:12%", "iid:16%", "iid:20%", "bursty:10%"];

const sweepOptions = splitOptions.extend({
  schedule: listOption.default(PAPER_SCHEDULES),
  budgetTicks: wholeOption(2, 1000).default(20),
});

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
      for (const schedule of arm.schedule === undefined ? experiment.schedules : [arm.schedule]) {
        const speedUp = await findSpeedUp(session, experiment, arm, findings.rows, schedule);
        if (speedUp) speedUps.push(speedUp);
      }
      budgets.push([arm.label, { ...budget, speedUps }] as const);
    }
    return { ...findings, budgets: Object.fromEntries(budgets) };
  });
}
