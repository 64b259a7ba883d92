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

/** A result as `--json` prints it and `result.json` holds it: without its episodes, and what was gathered for its page. */
export function formatResult(result: object): string {
  const json = JSON.stringify({ ...result, rows: undefined, reportData: undefined }, null, 2);
  // JSON leaves these control codes as they are, and a terminal would obey them.
  return `${json.replace(/[\u007f-\u009f]/g, (code) => `\\u00${code.charCodeAt(0).toString(16)}`)}\n`;
}
