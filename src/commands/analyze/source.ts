import { listNames } from "../../io/table/table.js";
import { groupBy, joined } from "../../stats/rows.js";
import type { Sheet, TableEpisode } from "./episode-table.js";

/** Where episodes come from, for messages: one table, or the files of several runs. */
export class Source {
  readonly episodes: readonly TableEpisode[];
  /** Each episode's index, made when a message first needs it. */
  private indices?: Map<TableEpisode, number>;

  constructor(
    readonly name: string,
    private readonly sheets: readonly Sheet[],
    readonly warnings: string[],
  ) {
    this.episodes = joined(sheets.map(({ episodes }) => episodes));
  }

  /** Such as "lines 4, 9 of a.csv; line 2 of b.csv". */
  linesOf(episodes: readonly TableEpisode[]): string {
    const found = episodes.map((episode) => this.placeOf(episode));
    const places = [...groupBy(found, ({ table }) => table)].map(([{ path, grid }, own]) => {
      const lines = own.map(({ line }) => line).sort((one, other) => one - other);
      return `${grid.counting}${lines.length > 1 ? "s" : ""} ${listNames(lines, 5)}${path === this.name ? "" : ` of ${path}`}`;
    });
    return places.slice(0, 4).join("; ") + (places.length > 4 ? " and more" : "");
  }

  private placeOf(episode: TableEpisode): Pick<Sheet, "table"> & { readonly line: number } {
    if (!this.indices) {
      this.indices = new Map();
      for (const { episodes } of this.sheets)
        for (const [index, each] of episodes.entries()) this.indices.set(each, index);
    }
    const index = this.indices.get(episode) as number;
    const { table, lines } = this.sheets.find(({ episodes }) => episodes[index] === episode) as Sheet;
    return { table, line: lines[index] };
  }
}
