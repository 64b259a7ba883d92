import { isDeepStrictEqual } from "node:util";
import { codedError } from "../../io/input-error.js";
import { listNames } from "../../io/table/table.js";
import { sum } from "../../stats/moments.js";
import { bySeed, distinctBy, type EpisodeRow, groupBy, joined, keeping } from "../../stats/rows.js";
import { LEAST_UNITS } from "../../stats/sample.js";
import { type Identifier, SOLE_POLICY, type TableEpisode } from "./episode-table.js";
import type { Source } from "./source.js";

/** One arm's episodes on one schedule. */
interface Cell {
  readonly name: string;
  readonly episodes: readonly TableEpisode[];
  /** The seeds that every one of the arm's models played here. */
  readonly seeds: ReadonlySet<Identifier>;
}

const MAX_CELLS = 2000;

type IsContext = (episode: TableEpisode) => boolean;

/** A row that is there twice counts once. Two that disagree are refused, since either could be the right one. */
function withoutRepeats(source: Source, episodes: readonly TableEpisode[]): readonly TableEpisode[] {
  const bySeries = new Map<string, Record<Identifier, TableEpisode | undefined>>();
  const games = bySeed<TableEpisode>();
  const repeats: TableEpisode[] = [];
  for (const episode of episodes) {
    const { arm, schedule, seed, game, model, run, counts } = episode;
    const series = `${arm}\0${schedule}\0${model}\0${run}`;
    const firsts = bySeries.get(series) ?? bySeed<TableEpisode>();
    bySeries.set(series, firsts);
    const first = firsts[seed];
    if (first && !isDeepStrictEqual(first.counts, counts)) {
      throw codedError(
        "invalid-table",
        `${source.name}, ${source.linesOf([first, episode])}: ${arm} on ${schedule}, seed ${seed} is ` +
          "repeated with other figures. Delete one, or tell repetitions apart in a column named run." +
          (arm === SOLE_POLICY ? " If a column names the policy, name it with --arm-column." : ""),
      );
    }
    if (first) repeats.push(episode);
    else firsts[seed] = episode;
    const sameSeed = games[seed] ?? episode;
    if (sameSeed.game !== game) {
      throw codedError(
        "invalid-table",
        `${source.name}, ${source.linesOf([sameSeed, episode])}: seed ${seed} is in game ` +
          `${sameSeed.game} and in game ${game}, but a seed has one game.`,
      );
    }
    games[seed] = sameSeed;
  }
  if (repeats.length === 0) return episodes;
  source.warnings.push(`${source.name}: repeated rows count once (${source.linesOf(repeats)}).`);
  const left = new Set(repeats);
  return episodes.filter((episode) => !left.has(episode));
}

/** A column named model or run is only a remark where nearly every episode of a schedule has a value of its own. */
function dropRemarks(episodes: readonly TableEpisode[], cells: readonly (readonly TableEpisode[])[]): void {
  const distinct = (own: readonly TableEpisode[], field: "model" | "run" | "seed"): number =>
    distinctBy(own, (episode) => episode[field]).size;
  const isRemark = (field: "model" | "run"): boolean =>
    episodes.some((episode) => episode[field] !== undefined) &&
    cells.every((own) => distinct(own, "seed") === own.length && 2 * distinct(own, field) > own.length);
  for (const field of (["model", "run"] as const).filter(isRemark))
    for (const episode of episodes) episode[field] = undefined;
}

function seedsOf(episodes: readonly TableEpisode[]): Set<Identifier> {
  return distinctBy(episodes, ({ seed }) => seed);
}

function cellsOfArm(episodes: readonly TableEpisode[]): Cell[] {
  const bySchedule = [...groupBy(episodes, ({ schedule }) => schedule).values()];
  dropRemarks(episodes, bySchedule);
  const cells = bySchedule.map((own) => {
    const byModel = [...groupBy(own, ({ model }) => model).values()].map(seedsOf);
    return { own, byModel, seeds: byModel.length === 1 ? byModel[0] : seedsOf(own) };
  });
  // Where several models play one seed, a seed counts only if all of them did.
  const isPooled = cells.some(({ byModel, seeds }) => sum(byModel.map(({ size }) => size)) > seeds.size);
  const allModels = isPooled ? distinctBy(episodes, ({ model }) => model).size : 1;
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
function toRows(episodes: readonly TableEpisode[]): readonly EpisodeRow[] {
  for (const field of ["seed", "game", "run"] as const) {
    if (episodes.every((episode) => typeof episode[field] !== "string")) continue;
    const names = [...distinctBy(episodes, (episode) => episode[field] ?? 0)].sort();
    const numbers = new Map(names.map((name, index) => [name, index]));
    for (const episode of episodes)
      if (episode[field] !== undefined) episode[field] = numbers.get(episode[field]) as number;
  }
  return episodes as readonly EpisodeRow[];
}

/**
 * The episodes of the seeds that every arm played on every schedule. Context, such as paused play, is left out where it
 * lacks one of those seeds, so that it never shrinks the split. All that is left out goes into the source's warnings.
 */
function keepPaired(
  source: Source,
  episodes: readonly TableEpisode[],
  isContext: IsContext,
): readonly TableEpisode[] {
  const { name: path, warnings } = source;
  const cells = [...groupBy(withoutRepeats(source, episodes), ({ arm }) => arm).values()].flatMap(cellsOfArm);
  if (cells.length > MAX_CELLS) {
    throw codedError(
      "over-limit",
      `${path} has ${cells.length} pairs of policy and schedule, and the limit is ${MAX_CELLS}. Check ` +
        "--arm-column and --schedule-column.",
    );
  }
  const core = cells.filter((cell) => !isContext(cell.episodes[0]));
  if (core.length === 0)
    throw codedError("invalid-table", `${path}: no episode is of the chosen arms and schedules.`);
  const largest = Math.max(...core.map(({ seeds }) => seeds.size));
  // A mistyped name makes an arm of a row or two, which must not take every other seed with it.
  const deciding = core.filter(({ seeds }) => seeds.size >= Math.min(LEAST_UNITS, largest / 2));
  const paired = new Set(
    [...deciding[0].seeds].filter((seed) => deciding.every(({ seeds }) => seeds.has(seed))),
  );
  if (paired.size === 0) {
    const examples = deciding.map(({ name, seeds }) => `${name} has ${listNames([...seeds], 2) || "none"}`);
    throw codedError(
      "invalid-table",
      `${path}: the rows are unpaired, since no seed was played by every policy on every schedule: ` +
        `${examples.slice(0, 6).join("; ")}. Choose among them with --policy and --schedule.`,
    );
  }

  const kept = cells.filter((cell) => {
    const lacking = [...paired].filter((seed) => !cell.seeds.has(seed));
    if (lacking.length > 0) {
      warnings.push(
        `${path}: ${cell.name} is unpaired and left out (${source.linesOf(cell.episodes)}), since it ` +
          `lacks seed ${listNames(lacking, 5)}.`,
      );
    }
    return lacking.length === 0;
  });
  const all = joined(kept.map((cell) => cell.episodes));
  const unpaired = all.filter(({ seed }) => !paired.has(seed));
  if (unpaired.length > 0) {
    const seeds = [...seedsOf(unpaired)];
    const causes = deciding.flatMap((cell) => {
      const lacking = seeds.filter((seed) => !cell.seeds.has(seed));
      return lacking.length > 0 ? `${cell.name} lacks seed ${listNames(lacking, 5)}` : [];
    });
    warnings.push(
      `${path}: unpaired rows are left out (${source.linesOf(unpaired)}), which leaves ${paired.size} ` +
        `of ${paired.size + seeds.length} seeds: ${causes.slice(0, 6).join("; ")}.`,
    );
  }
  return keeping(all, ({ seed }) => paired.has(seed));
}

/** Makes rows of the episodes that are paired, in place. */
export function pairEpisodes(
  source: Source,
  episodes: readonly TableEpisode[],
  isContext: IsContext,
): readonly EpisodeRow[] {
  if (episodes.every(({ task }) => task === episodes[0].task))
    return toRows(keepPaired(source, episodes, isContext));
  // Tasks may share their seeds, so while they are paired a seed names its task too, as in `stack #3`.
  const seeds = episodes.map(({ seed }) => seed);
  for (const episode of episodes) episode.seed = `${episode.task} #${episode.seed}`;
  const kept = keepPaired(source, episodes, isContext);
  for (const [index, episode] of episodes.entries()) episode.seed = seeds[index];
  return toRows(kept);
}
