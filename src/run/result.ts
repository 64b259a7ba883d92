import { isAbsolute, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { packagePath, readBytes, readText, sha256 } from "../io/files.js";
import type { EpisodeRow } from "../stats/rows.js";

/** The version of `result.json`. */
export const RESULT_VERSION = 3;

/** Everything that a result depends on, and so what is needed to run it again. */
export interface Plan {
  readonly command: string;
  /** The options by their flags' names in camel case, with the defaults that do not depend on the scene or the version. */
  readonly options: Readonly<Record<string, unknown>>;
  /**
   * The SHA-256 of each file that the options name and of each bundled model, by that name, and of each file that
   * users' code imported or read, by its path from the working folder.
   */
  readonly files: Readonly<Record<string, string>>;
  /** By policy, the SHA-256 of how it plays the first seed. Only users' code that repeats has one. */
  readonly probes?: Readonly<Record<string, string>>;
  /** The version of each package that users' code had loaded by then. */
  readonly packages?: Readonly<Record<string, string>>;
  /** The version of this package. */
  readonly tickgap: string;
}

/** The `paths` of files that the user named by their paths. */
export function pathsOf(files: readonly (string | undefined)[]): Record<string, string> {
  return Object.fromEntries(files.flatMap((path) => (path === undefined ? [] : [[path, path]])));
}

/** The SHA-256 of each file, by its name in a plan. */
export function hashFiles(paths: Readonly<Record<string, string>>, folder = "."): Plan["files"] {
  const hashOf = (path: string): string => sha256(readBytes(isAbsolute(path) ? path : join(folder, path)));
  return Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, hashOf(path)]));
}

/** `paths` gives where each named file is, from the folder. */
export function createPlan(
  command: string,
  options: object,
  paths: Readonly<Record<string, string>> = {},
  folder = ".",
): Plan {
  return {
    command,
    // Through JSON, so that a plan equals itself when it is read back.
    options: JSON.parse(JSON.stringify(options)),
    files: hashFiles(paths, folder),
    tickgap: JSON.parse(readText(packagePath("package.json"))).version,
  };
}

/** The keys whose values differ, for saying what has changed. */
export function differingKeys(one: Plan["options"], other: Plan["options"]): string[] {
  return Object.keys({ ...one, ...other }).filter((key) => !isDeepStrictEqual(one[key], other[key]));
}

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
