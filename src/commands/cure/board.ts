// Every deployment that a cure has played on its seeds, and their scores.

import { playIdle, withIdling } from "../../experiment/floor.js";
import type { TrialRunner } from "../../experiment/runner.js";
import { pausedOf, type Trial, varied } from "../../experiment/trial.js";
import { isAboveZero } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";
import { type Change, type Circumstances, EFFORTS, type Effort, INSTANT, TODAY } from "./changes.js";
/** Today's deployment with some changes made. */
export interface Deployment {
  /** That of its rows' variant. */
  readonly name: string;
  readonly changes: readonly Change[];
  readonly trials: readonly Trial[];
}

export function deploymentOf(changes: readonly Change[], trials: readonly Trial[]): Deployment {
  const name = changes.map((change) => change.name).join(" + ") || TODAY;
  return { name, changes, trials: varied(trials, { variant: name }) };
}

/** The greatest of its changes'. Null for an ideal. */
export function effortOf({ changes }: Pick<Deployment, "changes">): Effort | null {
  if (changes.some(({ effort }) => effort === null)) return null;
  return EFFORTS.findLast((effort) => changes.some((change) => change.effort === effort)) ?? "none";
}

/** One policy under test. */
export interface Case {
  readonly label: string;
  readonly today: Deployment;
  readonly circumstances: Circumstances;
  /** Those that may apply, alone or with others. */
  readonly changes: readonly Change[];
  /** It grows as the search goes on. */
  readonly played: Deployment[];
  /** How many more were tried on a few of the seeds. */
  screened: number;
}

export class Board {
  /** By task. */
  tasks: EpisodeRow[][] = [];
  rows: EpisodeRow[] = [];
  scores!: Scores;
  private idle?: EpisodeRow[][];

  constructor(
    readonly runner: TrialRunner,
    readonly cases: readonly Case[],
  ) {}

  /** Plays whatever is new. */
  async update(): Promise<void> {
    const { session, suite } = this.runner;
    const trials = this.cases.flatMap(({ today, played }) => [
      ...today.trials,
      ...pausedOf(today.trials),
      ...played.flatMap((deployment) => deployment.trials),
    ]);
    const tasks = await this.runner.play(trials);
    if (!this.idle) {
      this.idle = [];
      for (const [index, task] of suite.entries())
        this.idle.push(await playIdle(session, task, tasks[index], INSTANT));
    }
    this.tasks = tasks.map((rows, index) =>
      withIdling(suite[index], rows, this.idle?.[index] ?? [], INSTANT),
    );
    this.rows = this.tasks.flat();
    this.scores = await session.compute(() => new Scores(this.rows, suite[0].definition, suite[0].unit));
  }

  scoreOf({ label }: Case, variant: string): Statistic {
    return this.scores.of(label, variant) as Statistic;
  }

  /** Those that can be deployed and pass the test, with today's, the best estimate first. */
  ranked(own: Case, test: (effort: Effort) => boolean): Deployment[] {
    const passes = (deployment: Deployment): boolean =>
      effortOf(deployment) !== null && test(effortOf(deployment) as Effort);
    return byMerit(this.scores, own.label, [own.today, ...own.played].filter(passes));
  }
}

/** The best estimate first, and of equal ones that with the fewest changes. An undefined score is the worst. */
export function byMerit(scores: Scores, label: string, deployments: readonly Deployment[]): Deployment[] {
  const merit = ({ name }: Deployment): number => {
    const { value } = scores.of(label, name) as Statistic;
    return Number.isNaN(value) ? -Number.MAX_VALUE : scores.metric.better === "higher" ? value : -value;
  };
  return deployments.toSorted(
    (one, other) => merit(other) - merit(one) || one.changes.length - other.changes.length,
  );
}

/**
 * Whether a score is as good as a reference, as far as estimates go: within the margin, or without one not significantly
 * worse. `simultaneous` is how many such comparisons are made.
 */
export function isAsGood(scores: Scores, reference: Statistic, score: Statistic, simultaneous = 1): boolean {
  const lead = scores.lead(reference, score) as Statistic;
  const { margin } = scores.metric;
  if (Number.isNaN(score.value)) return false;
  return margin === undefined ? !isAboveZero(lead.interval({ simultaneous })) : !(lead.value > margin);
}
