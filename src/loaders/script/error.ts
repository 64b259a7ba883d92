import { pathToFileURL } from "node:url";
import { packagePath } from "../../io/files.js";
import { codedError, InputError } from "../../io/input-error.js";

const OUR_CODE = packagePath("dist/");
const NOT_THEIRS = [
  OUR_CODE,
  pathToFileURL(OUR_CODE).href,
  "node:",
  "node_modules/tsx/",
  "node_modules/esbuild/",
];

/** What users' code threw, with the frames of its stack that are theirs. */
export function userError(error: unknown): InputError {
  if (error instanceof InputError) return error;
  const lines = ((error instanceof Error && error.stack) || String(error)).split("\n");
  const theirs = lines.filter(
    (line) => !(/^\s+at /.test(line) && NOT_THEIRS.some((part) => line.includes(part))),
  );
  // The loader marks each path with a query.
  return codedError("user-code-failed", theirs.join("\n").replace(/\?(tsx-)?namespace=tickgap/g, ""));
}
