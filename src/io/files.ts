import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { describeBinary, OTHER_ENCODING } from "./encodings.js";
import { codedError, InputError, messageOf, option, systemCauseOf } from "./input-error.js";

/** The largest input file, before and after unpacking. */
export const MAX_FILE_BYTES = 500 * 1024 * 1024;

/** The path of a file that ships in the package. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../../${relativePath}`, import.meta.url));
}

/** Runs a file operation, and turns a failure into a message such as "Cannot write x: no space left on device". */
export function withFileError<Value>(verb: string, path: string, operation: () => Value): Value {
  try {
    return operation();
  } catch (error) {
    if (error instanceof InputError) throw error;
    const cause = systemCauseOf(error) ?? messageOf(error);
    throw codedError("unreadable-file", `Cannot ${verb} ${path}: ${cause}.`);
  }
}

export function readBytes(path: string): Buffer {
  return withFileError("read", path, () => {
    const stats = statSync(path);
    // Worker threads read inputs again, which a pipe would not survive.
    if (!stats.isFile())
      throw codedError("unreadable-file", `Cannot read ${path}: it is not a regular file.`);
    if (stats.size > MAX_FILE_BYTES) {
      throw codedError(
        "over-limit",
        `Cannot read ${path}: it is over the limit of ${MAX_FILE_BYTES >> 20} MB.`,
      );
    }
    return readFileSync(path);
  });
}

/** A UTF-8 file, gzipped or not, without its byte order mark. */
export function readText(path: string): string {
  const stored = readBytes(path);
  const gzipped = stored[0] === 0x1f && stored[1] === 0x8b;
  const bytes = gzipped
    ? withFileError("unpack", path, () => gunzipSync(stored, { maxOutputLength: MAX_FILE_BYTES }))
    : stored;
  const fault = describeBinary(bytes) ?? (isUtf8(bytes) ? undefined : OTHER_ENCODING);
  if (fault) throw codedError("unreadable-file", `Cannot read ${path}: ${fault}`);
  return new TextDecoder().decode(bytes);
}

/** What an atomic write leaves behind when it is killed. */
export const TEMPORARY_FILE = /\.tickgap-\d+\.tmp$/;

/**
 * Writes a whole file or nothing, making its folder if need be. The packages that do this hook every signal and raise
 * it again, which would end the process before Ctrl-C could stop a run in good order.
 */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  const temporary = `${path}.tickgap-${process.pid}.tmp`;
  withFileError("write", path, () => {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(temporary, content, { flush: true });
      renameSync(temporary, path);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}

/** Piece by piece, since weights may be larger than memory. */
export function sha256OfFile(path: string): string {
  const [hash, piece, file] = [createHash("sha256"), Buffer.allocUnsafe(1 << 20), openSync(path, "r")];
  try {
    for (let size = readSync(file, piece); size > 0; size = readSync(file, piece))
      hash.update(piece.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return hash.digest("hex");
}

export function sha256(content: string | NodeJS.TypedArray): string {
  return createHash("sha256").update(content).digest("hex");
}

/** For an output that cannot be had again: the given path, which must be new, or else the first free one like `usual`. */
export function unusedPath(given: string | undefined, usual: string): string {
  if (given !== undefined && existsSync(given))
    throw codedError("would-overwrite", `${given} exists. Name a new file, or delete it.`, option("out"));
  const { name, ext } = parse(usual);
  let path = given ?? usual;
  for (let copy = 2; existsSync(path); copy++) path = `${name}-${copy}${ext}`;
  return path;
}

/** Refuses, before any work, a path whose folder could be neither written nor made. It creates nothing. */
export function checkWritable(verb: string, path: string, folder = path): void {
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  // The dot makes this fail for a file that stands where a folder is needed.
  withFileError(verb, path, () => accessSync(`${existing}/.`, constants.W_OK));
}
