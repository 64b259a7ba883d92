import { isDeepStrictEqual } from "node:util";
import { packagePath, readBytes, readText, sha256 } from "../../io/files.js";

/** The version of `result.json`. */
export const RESULT_VERSION = 1;

/** Everything that a result depends on, and so what is needed to run it again. */
export interface Plan {
  readonly command: string;
  /** The options by their flags' names in camel case, defaults included. */
  readonly options: Readonly<Record<string, unknown>>;
  /** The SHA-256 of each file that the options name, and of each bundled model, by that name. */
  readonly files: Readonly<Record<string, string>>;
  /** The version of this package. */
  readonly tickgap: string;
}

/** The `paths` of files that the user named by their paths. */
export function pathsOf(files: readonly (string | undefined)[]): Record<string, string> {
  return Object.fromEntries(files.flatMap((path) => (path === undefined ? [] : [[path, path]])));
}

/** `paths` gives where each named file is. */
export function createPlan(
  command: string,
  options: object,
  paths: Readonly<Record<string, string>> = {},
): Plan {
  return {
    command,
    // Through JSON, so that a plan equals itself when it is read back.
    options: JSON.parse(JSON.stringify(options)),
    files: Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, sha256(readBytes(path))])),
    tickgap: JSON.parse(readText(packagePath("package.json"))).version,
  };
}

/** The keys whose values differ, for saying what has changed. */
export function differingKeys(one: Plan["options"], other: Plan["options"]): string[] {
  return Object.keys({ ...one, ...other }).filter((key) => !isDeepStrictEqual(one[key], other[key]));
}
