import { listOf } from "../io/quantities.js";
import { countSeeds, listSeeds, type SeedRange } from "../io/seeds.js";
import { policyLoaderOf } from "../loaders/policies.js";
import type { Session } from "../run/session.js";
import type { EpisodeRow } from "../stats/rows.js";
import { boundsWarnings, metricFault } from "./count-checks.js";
import type { Experiment } from "./experiment.js";
import { preflight } from "./first-seed.js";
import { checkMargin } from "./metric.js";
import { isOneGame, limitEpisodes, playTrials } from "./play-trials.js";
import type { Suite } from "./suite.js";
import type { Trial } from "./trial.js";
import type { Played } from "./trial-rows.js";

/** Warns if only some arms answer in chunks, since chunking changes what latency costs. */
function chunkWarnings({ rows, chunking }: Played): string[] {
  if (chunking.size === 0) return [];
  const plain = new Set(rows.map(({ arm }) => arm).filter((arm) => !chunking.has(arm)));
  if (plain.size === 0) return [];
  return [
    `Only ${listOf(chunking)} answered in chunks, and ${listOf(plain)} did not. ` +
      "Chunks change what latency costs, so differences between these policies include the effect of chunking.",
  ];
}

interface Progress {
  /** Absent while the games are still to be found. */
  gameOf?: ReadonlyMap<number, number>;
  readonly played: Map<string, readonly EpisodeRow[]>;
}

/** Plays lists of trials over a suite. No episode is played twice, and the first list is played with the checks. */
export class TrialRunner {
  readonly warnings: string[] = [];
  private readonly progress = new Map<Experiment, Progress>();

  /** Finding duplicate episodes needs an extra paused arm, so by default only `--unit game` does it. */
  constructor(
    readonly session: Session,
    readonly suite: Suite,
    private readonly findsGames = suite[0].unit === "game",
  ) {}

  /** The rows of each task, by trial and then by seed. */
  async play(trials: readonly Trial[]): Promise<EpisodeRow[][]> {
    limitEpisodes(trials.length * this.suite.length * countSeeds(this.suite[0].seeds));
    const tasks: EpisodeRow[][] = [];
    for (const task of this.suite) {
      const known = this.progress.get(task);
      if (!known) {
        tasks.push(await this.playWithChecks(task, trials));
        continue;
      }
      const { rows, gameOf } = await playTrials(this.session, task, trials, known.gameOf, known.played);
      known.gameOf = gameOf;
      tasks.push(rows);
    }
    return tasks;
  }

  /** Returns a runner for other seeds, which skips the checks that this one has made. */
  onSeeds(seeds: SeedRange): TrialRunner {
    const other = new TrialRunner(
      this.session,
      this.suite.map((task) => ({ ...task, seeds })),
      this.findsGames,
    );
    for (const [index, task] of this.suite.entries()) {
      const games = this.progress.get(task)?.gameOf;
      const isSole = games && games.size > 1 && new Set(games.values()).size === 1;
      const gameOf = new Map(isSole ? listSeeds(seeds).map((seed) => [seed, seeds.first]) : []);
      other.progress.set(other.suite[index], {
        played: new Map(),
        gameOf: this.findsGames ? undefined : gameOf,
      });
    }
    return other;
  }

  private async playWithChecks(task: Experiment, trials: readonly Trial[]): Promise<EpisodeRow[]> {
    const { session, findsGames } = this;
    const unrepeatable = await preflight(session, task, trials);
    if (unrepeatable.length === 0 && !trials.some(({ policy }) => policyLoaderOf(policy).isServer))
      session.expectSameEpisodes();
    const played: Progress["played"] = new Map();
    const found = await playTrials(session, task, trials, findsGames ? undefined : new Map(), played);
    const fault = metricFault(task, found.counted);
    if (fault) throw fault;
    checkMargin(task.definition, task.givenMargin, found.rows);
    const game = task.seeds.first;
    const isSole = !findsGames && (await isOneGame(session, task, found.rows));
    const rows = isSole ? found.rows.map((row) => ({ ...row, game })) : found.rows;
    this.progress.set(task, {
      played,
      gameOf: isSole ? new Map(rows.map(({ seed }) => [seed, game])) : found.gameOf,
    });
    this.warnings.push(...unrepeatable, ...chunkWarnings(found), ...boundsWarnings(rows, found.counted));
    return rows;
  }
}
