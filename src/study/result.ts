import type { EpisodeRow } from "../stats/rows.js";
import type { Plan } from "./plan.js";

/** What every command's result has. */
export interface Result {
  readonly version: number;
  readonly plan: Plan;
  readonly warnings?: readonly string[];
  /** The episodes behind the figures. They go to `episodes.csv`, and not into the JSON. */
  readonly rows?: readonly EpisodeRow[];
}

/** A result as `--json` prints it and `result.json` holds it. */
export function formatResult(result: object): string {
  return `${JSON.stringify({ ...result, rows: undefined }, null, 2)}\n`;
}
