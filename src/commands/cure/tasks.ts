// A suite's tasks one by one, since a mean can hide one that collapses.

import type { Interval } from "../../stats/interval.js";
import { PAUSED } from "../../stats/rows.js";
import type { Scores, ScoreView } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";
import { TODAY } from "./changes.js";
import { FRESH } from "./recommend.js";
export interface TaskScores {
  readonly now: Interval;
  readonly paused: Interval;
  /** On the fresh seeds. */
  readonly recommended: Interval;
  /** Whether it surely loses more than the margin, and far more than the suite does: today, and as recommended. */
  readonly collapses: boolean;
  readonly stillCollapses: boolean;
}

/** A task collapses from this many times the suite's mean loss. */
const COLLAPSE = 1.5;

function collapsesIn(scores: Scores, task: string, label: string, paused: string, variant: string): boolean {
  const lossIn = (view: ScoreView): Statistic =>
    view.lead(view.of(label, paused), view.of(label, variant)) as Statistic;
  const loss = lossIn(scores.tasks.get(task) as ScoreView);
  const { low } = loss.interval({ simultaneous: scores.tasks.size });
  return low !== null && low > (scores.metric.margin ?? 0) && loss.value > COLLAPSE * lossIn(scores).value;
}

/** Empty outside a suite. */
export function taskScores(scores: Scores, fresh: Scores, label: string): Record<string, TaskScores> {
  const scoreIn = (all: Scores, task: string, variant: string): Interval =>
    all.tasks.get(task)?.of(label, variant)?.interval() as Interval;
  return Object.fromEntries(
    [...scores.tasks.keys()].map((task) => [
      task,
      {
        now: scoreIn(scores, task, TODAY),
        paused: scoreIn(scores, task, PAUSED),
        recommended: scoreIn(fresh, task, FRESH.recommended),
        collapses: collapsesIn(scores, task, label, PAUSED, TODAY),
        stillCollapses: collapsesIn(fresh, task, label, FRESH.paused, FRESH.recommended),
      },
    ]),
  );
}
