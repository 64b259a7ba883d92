import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../io/input-error.js";
import { listNames } from "../../io/table/table.js";
import { sum } from "../../stats/moments.js";
import { type EpisodeRow, groupBy } from "../../stats/rows.js";
import { LEAST_UNITS } from "../../stats/sample.js";
import type { Identifier, TableEpisode } from "./episode-table.js";

/** In a suite `seed` names the task too, as in `stack #3`, since tasks may share their seeds. */
interface Episode extends TableEpisode {
  readonly seedInTask?: Identifier;
}

/** One arm's episodes on one schedule. */
interface Cell {
  readonly name: string;
  readonly episodes: readonly TableEpisode[];
  /** The seeds that every one of the arm's models played here. */
  readonly seeds: ReadonlySet<Identifier>;
}

const MAX_CELLS = 2000;

/** Where episodes come from, for messages: one table, or the files of several runs. */
export interface Source {
  readonly name: string;
  readonly warnings: string[];
}

function linesOf({ name }: Source, episodes: readonly TableEpisode[]): string {
  const places = [...groupBy(episodes, ({ table }) => table)].map(([{ path, grid }, own]) => {
    const lines = own.map(({ line }) => line).sort((one, other) => one - other);
    return `${grid.counting}${lines.length > 1 ? "s" : ""} ${listNames(lines, 5)}${path === name ? "" : ` of ${path}`}`;
  });
  return places.slice(0, 4).join("; ") + (places.length > 4 ? " and more" : "");
}

/** A row that is there twice counts once. Two that disagree are refused, since either could be the right one. */
function withoutRepeats(source: Source, episodes: readonly TableEpisode[]): readonly TableEpisode[] {
  const bySeries = new Map<string, Map<Identifier, TableEpisode>>();
  const games = new Map<Identifier, TableEpisode>();
  const repeats: TableEpisode[] = [];
  for (const episode of episodes) {
    const { arm, schedule, seed, game, model, run, counts } = episode;
    const series = `${arm}\0${schedule}\0${model}\0${run}`;
    const firsts = bySeries.get(series) ?? new Map<Identifier, TableEpisode>();
    if (firsts.size === 0) bySeries.set(series, firsts);
    const first = firsts.get(seed);
    if (first && !isDeepStrictEqual(first.counts, counts)) {
      throw new InputError(
        `${source.name}, ${linesOf(source, [first, episode])}: ${arm} on ${schedule}, seed ${seed} is ` +
          "repeated with other figures. Delete one, or tell repetitions apart in a column named run.",
      );
    }
    if (first) repeats.push(episode);
    else firsts.set(seed, episode);
    const sameSeed = games.get(seed) ?? episode;
    if (sameSeed.game !== game) {
      throw new InputError(
        `${source.name}, ${linesOf(source, [sameSeed, episode])}: seed ${seed} is in game ` +
          `${sameSeed.game} and in game ${game}, but a seed has one game.`,
      );
    }
    games.set(seed, sameSeed);
  }
  if (repeats.length === 0) return episodes;
  source.warnings.push(`${source.name}: repeated rows count once (${linesOf(source, repeats)}).`);
  const left = new Set(repeats);
  return episodes.filter((episode) => !left.has(episode));
}

/** A column named model or run is only a remark where nearly every episode of a schedule has a value of its own. */
function withoutRemarks(episodes: readonly TableEpisode[]): readonly TableEpisode[] {
  const cells = [...groupBy(episodes, ({ schedule }) => schedule).values()];
  const distinct = (own: readonly TableEpisode[], field: "model" | "run" | "seed"): number =>
    new Set(own.map((episode) => episode[field])).size;
  const isRemark = (field: "model" | "run"): boolean =>
    episodes.some((episode) => episode[field] !== undefined) &&
    cells.every((own) => distinct(own, "seed") === own.length && 2 * distinct(own, field) > own.length);
  const remarks = Object.fromEntries(
    (["model", "run"] as const).filter(isRemark).map((field) => [field, undefined]),
  );
  return Object.keys(remarks).length === 0
    ? episodes
    : episodes.map((episode) => ({ ...episode, ...remarks }));
}

function cellsOfArm(all: readonly TableEpisode[]): Cell[] {
  const episodes = withoutRemarks(all);
  const seedsOf = (own: readonly TableEpisode[]): Set<Identifier> => new Set(own.map(({ seed }) => seed));
  const cells = [...groupBy(episodes, ({ schedule }) => schedule).values()].map((own) => {
    const byModel = [...groupBy(own, ({ model }) => model).values()].map(seedsOf);
    return { own, byModel, seeds: byModel.length === 1 ? byModel[0] : seedsOf(own) };
  });
  // Where several models play one seed, a seed counts only if all of them did.
  const isPooled = cells.some(({ byModel, seeds }) => sum(byModel.map(({ size }) => size)) > seeds.size);
  const allModels = isPooled ? new Set(episodes.map(({ model }) => model)).size : 1;
  return cells.map(({ own, byModel, seeds }) => ({
    name: `${own[0].arm} on ${own[0].schedule}${isPooled ? ` with all ${allModels} models` : ""}`,
    episodes: own,
    seeds: isPooled
      ? new Set(
          [...seeds].filter(
            (seed) => byModel.length === allModels && byModel.every((played) => played.has(seed)),
          ),
        )
      : seeds,
  }));
}

/** Whole numbers stay as they are. If there are names among them, all are numbered in their order as text. */
function numbering(identifiers: readonly Identifier[]): (identifier: Identifier) => number {
  if (identifiers.every((identifier) => typeof identifier === "number")) return Number;
  const numbers = new Map([...new Set(identifiers)].sort().map((identifier, index) => [identifier, index]));
  return (identifier) => numbers.get(identifier) as number;
}

function withTasksInSeeds(episodes: readonly TableEpisode[]): readonly Episode[] {
  if (episodes.every(({ task }) => task === episodes[0].task)) return episodes;
  return episodes.map((episode) => ({
    ...episode,
    seed: `${episode.task} #${episode.seed}`,
    seedInTask: episode.seed,
  }));
}

function toRows(paired: readonly Episode[]): EpisodeRow[] {
  const episodes = paired.map((episode) =>
    episode.seedInTask === undefined ? episode : { ...episode, seed: episode.seedInTask },
  );
  const [seedOf, gameOf, runOf] = (["seed", "game", "run"] as const).map((field) =>
    numbering(episodes.map((episode) => episode[field] ?? 0)),
  );
  return episodes.map(
    ({ task, arm, schedule, seed, game, model, run, sameAs, ticks, decisions, counts, whenIdle }) => {
      const row = { arm, schedule, seed: seedOf(seed), game: gameOf(game), ticks, decisions, counts };
      if ((task ?? model ?? run ?? sameAs ?? whenIdle) === undefined) return row;
      return Object.assign(row, task !== undefined && { task }, {
        model,
        run: run === undefined ? undefined : runOf(run),
        sameAs,
        whenIdle,
      });
    },
  );
}

/**
 * The rows of the seeds that every arm played on every schedule. Context, such as paused play, is left out where it
 * lacks one of those seeds, so that it never shrinks the split. All that is left out goes into the source's warnings.
 */
export function pairEpisodes(
  source: Source,
  episodes: readonly TableEpisode[],
  isContext: (episode: TableEpisode) => boolean,
): EpisodeRow[] {
  const { name: path, warnings } = source;
  const cells = [
    ...groupBy(withoutRepeats(source, withTasksInSeeds(episodes)), ({ arm }) => arm).values(),
  ].flatMap(cellsOfArm);
  if (cells.length > MAX_CELLS) {
    throw new InputError(
      `${path} has ${cells.length} pairs of arm and schedule, and the limit is ${MAX_CELLS}. Check ` +
        "--arm-column and --schedule-column.",
    );
  }
  const core = cells.filter((cell) => !isContext(cell.episodes[0]));
  if (core.length === 0) throw new InputError(`${path}: no episode is of the chosen arms and schedules.`);
  const largest = Math.max(...core.map(({ seeds }) => seeds.size));
  // A mistyped name makes an arm of a row or two, which must not take every other seed with it.
  const deciding = core.filter(({ seeds }) => seeds.size >= Math.min(LEAST_UNITS, largest / 2));
  const paired = new Set(
    [...deciding[0].seeds].filter((seed) => deciding.every(({ seeds }) => seeds.has(seed))),
  );
  if (paired.size === 0) {
    const examples = deciding.map(({ name, seeds }) => `${name} has ${listNames([...seeds], 2) || "none"}`);
    throw new InputError(
      `${path}: the rows are unpaired, since no seed is in every arm: ` +
        `${examples.slice(0, 6).join("; ")}. Choose arms with --policy and --schedule.`,
    );
  }

  const kept = cells.filter((cell) => {
    const lacking = [...paired].filter((seed) => !cell.seeds.has(seed));
    if (lacking.length > 0) {
      warnings.push(
        `${path}: ${cell.name} is unpaired and left out (${linesOf(source, cell.episodes)}), since it ` +
          `lacks seed ${listNames(lacking, 5)}.`,
      );
    }
    return lacking.length === 0;
  });
  const all = kept.flatMap((cell) => cell.episodes);
  const unpaired = all.filter(({ seed }) => !paired.has(seed));
  if (unpaired.length > 0) {
    const seeds = [...new Set(unpaired.map(({ seed }) => seed))];
    const causes = deciding.flatMap((cell) => {
      const lacking = seeds.filter((seed) => !cell.seeds.has(seed));
      return lacking.length > 0 ? `${cell.name} lacks seed ${listNames(lacking, 5)}` : [];
    });
    warnings.push(
      `${path}: unpaired rows are left out (${linesOf(source, unpaired)}), which leaves ${paired.size} ` +
        `of ${paired.size + seeds.length} seeds: ${causes.slice(0, 6).join("; ")}.`,
    );
  }
  return toRows(all.filter(({ seed }) => paired.has(seed)));
}
