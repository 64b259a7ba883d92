// Converts episode outcomes into the rows that are scored.

import type { RunOutcome } from "../emulator/scene-runner.js";
import type { Counts } from "../engine/metric.js";
import { runsInPython } from "../loaders/scenes.js";
import { collectGarbageSooner, MANY_EPISODES } from "../run/heap.js";
import { type EpisodeRow, SKIPPED_TICKS } from "../stats/rows.js";
import { countsOfMetric, isReading, refuseMissingReadings } from "./count-checks.js";
import type { Experiment } from "./experiment.js";
import type { Trial } from "./trial.js";

export interface Played {
  /** By trial and then by seed. */
  readonly rows: EpisodeRow[];
  readonly gameOf: ReadonlyMap<number, number>;
  /** The arms that answered in chunks. */
  readonly chunking: ReadonlySet<string>;
  /** The counts that any episode had. */
  readonly counted: ReadonlySet<string>;
}

type Draft = { -readonly [Field in keyof EpisodeRow]: EpisodeRow[Field] };

/** An amount that an episode lacks is 0, since a scene may mention a crash only when there is one. */
export function completeCounts(names: readonly string[]): (counts: Counts) => Counts {
  const zeros = Object.fromEntries(names.map((name) => [name, 0]));
  return (counts) => (names.every((name) => Object.hasOwn(counts, name)) ? counts : { ...zeros, ...counts });
}

/** Takes outcomes in any order and keeps only their rows, since a run may have millions. */
export class TrialRows {
  private readonly rows: Draft[];
  private readonly chunking = new Set<number>();

  /** Each trial has `episodes` rows, from the experiment's first seed on. */
  constructor(
    private readonly experiment: Experiment,
    private readonly trials: readonly Trial[],
    private readonly episodes: number,
  ) {
    this.rows = new Array(trials.length * episodes);
    if (this.rows.length >= MANY_EPISODES) collectGarbageSooner();
  }

  /** The outcomes of the trials with these indices, from their episode `first` on. */
  add(trials: readonly number[], first: number, outcomes: readonly RunOutcome[]): void {
    const { task } = this.experiment;
    for (const [index, outcome] of outcomes.entries()) {
      const { ticks, decisions, chunks, chunked, skippedTicks } = outcome;
      const counts =
        skippedTicks === undefined ? outcome.counts : { ...outcome.counts, [SKIPPED_TICKS]: skippedTicks };
      const seed = this.experiment.seeds.first + first + index;
      for (const trial of trials) {
        const { arm, schedule, variant, model, sameAs } = this.trials[trial];
        const row: Draft = { arm, schedule: schedule.text, seed, game: seed, ticks, decisions, counts };
        if (task) row.task = task;
        if (variant) row.variant = variant;
        if (model) row.model = model;
        if (sameAs) row.sameAs = sameAs;
        if (chunks) row.chunks = chunks;
        if (chunked) this.chunking.add(trial);
        this.rows[trial * this.episodes + first + index] = row;
      }
    }
  }

  finish(gameOf: ReadonlyMap<number, number>): Played {
    const { rows, trials } = this;
    const counted = new Set<string>();
    for (const { counts } of rows) for (const name in counts) counted.add(name);
    const { setup, definition } = this.experiment;
    const names = [...counted, ...countsOfMetric(definition)];
    const complete = completeCounts(
      runsInPython(setup.scene) ? names.filter((name) => !isReading(name)) : names,
    );
    for (const row of rows) {
      row.game = gameOf.get(row.seed) ?? row.seed;
      row.counts = complete(row.counts);
    }
    refuseMissingReadings(this.experiment, rows, counted);
    const chunking = trials.filter((_, trial) => this.chunking.has(trial));
    return { rows, gameOf, counted, chunking: new Set(chunking.map(({ arm }) => arm)) };
  }
}

/** The rows of each trial's outcomes, which are equally many and start at the experiment's first seed. */
export function rowsOfTrials(
  experiment: Experiment,
  trials: readonly Trial[],
  outcomes: readonly (readonly RunOutcome[])[],
  gameOf: ReadonlyMap<number, number>,
): Played {
  const rows = new TrialRows(experiment, trials, outcomes[0]?.length ?? 0);
  for (const trial of trials.keys()) rows.add([trial], 0, outcomes[trial]);
  return rows.finish(gameOf);
}
