// Plays deployments, each distinct one once, and names their rows.

import type { Cell } from "../../experiment/cell-rows.js";
import { cellsOf, limitEpisodes, playCells, timelinesOf } from "../../experiment/cells.js";
import type { Experiment } from "../../experiment/experiment.js";
import { playGuarded } from "../../experiment/preflight.js";
import { type Suite, withTask } from "../../experiment/suite.js";
import { countSeeds } from "../../io/seeds.js";
import { formatPolicy } from "../../loaders/arms.js";
import type { Session } from "../../run/session.js";
import { type EpisodeRow, groupBy, NO_WAITING, nameOfSide, PAUSED, type Side } from "../../stats/rows.js";
import type { Deployment } from "./changes.js";

/** A deployment, with the arm and schedule that its rows are given. */
type Named = Deployment & { readonly side: Side };

export class Trials {
  readonly warnings: string[] = [];
  /** By construction: the first trial's name, and its rows in every task. */
  private readonly played = new Map<string, { readonly name: string; rows: EpisodeRow[] }>();
  private readonly games = new Map<Experiment, ReadonlyMap<number, number>>();

  constructor(
    private readonly session: Session,
    private readonly suite: Suite,
  ) {}

  /** The rows of each. Those that are the same by construction share their episodes, and so differ by exactly 0. */
  async play(trials: readonly Named[]): Promise<EpisodeRow[][]> {
    const keys = await this.constructionsOf(trials);
    const fresh = trials.flatMap((trial, index) => {
      if (this.played.has(keys[index])) return [];
      const entry = { name: nameOfSide(trial.side), rows: [] as EpisodeRow[] };
      this.played.set(keys[index], entry);
      return { trial, entry };
    });
    const cellsIn = ({ trial: { side, policies, schedule } }: (typeof fresh)[number]): Cell[] =>
      cellsOf({ label: side.arm, policies }, [schedule]);
    limitEpisodes(fresh.flatMap(cellsIn).length * this.suite.length * countSeeds(this.suite[0].seeds));
    for (const task of this.suite) {
      for (const group of groupBy(fresh, ({ trial }) => JSON.stringify(trial.rules)).values()) {
        const ruled = { ...task, setup: { ...task.setup, rules: group[0].trial.rules } };
        const rows = withTask(this.suite, task, await this.playIn(task, ruled, group.flatMap(cellsIn)));
        let from = 0;
        for (const { trial, entry } of group) {
          const to = from + trial.policies.length * countSeeds(task.seeds);
          entry.rows = entry.rows.concat(rows.slice(from, to));
          from = to;
        }
      }
    }
    return trials.map(({ side }, index) => {
      const { name, rows } = this.played.get(keys[index]) as { name: string; rows: EpisodeRow[] };
      const isCopy = name !== nameOfSide(side) && this.suite[0].unit === "seed";
      return rows.map((row) => ({ ...row, ...side, sameAs: isCopy ? name : undefined }));
    });
  }

  /** A task's first cells are played with the checks that go before a run. */
  private async playIn(task: Experiment, ruled: Experiment, cells: readonly Cell[]): Promise<EpisodeRow[]> {
    const games = this.games.get(task);
    if (games) return (await playCells(this.session, ruled, cells, games)).rows;
    const { rows, warnings } = await playGuarded(
      this.session,
      ruled,
      cells,
      task.unit === "game" ? undefined : new Map(),
    );
    this.games.set(task, new Map(rows.map(({ seed, game }) => [seed, game])));
    this.warnings.push(...warnings);
    return rows;
  }

  private async constructionsOf(trials: readonly Named[]): Promise<string[]> {
    const timelines: ReadonlyMap<string, string>[] = [];
    for (const task of this.suite)
      timelines.push(
        await timelinesOf(
          this.session,
          task,
          trials.map(({ schedule }) => schedule),
        ),
      );
    return trials.map(({ policies, schedule, rules: { predict, ...rules } }) => {
      const names = timelines.map((inTask) => inTask.get(schedule.text));
      const waits = names.some((name) => name !== NO_WAITING && name !== PAUSED);
      return JSON.stringify([policies.map(formatPolicy), names, rules, waits && predict === true]);
    });
  }
}
