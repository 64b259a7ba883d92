// Notes what users' scripts import and read on this thread. python/tickgap/reads.py does the same for Python.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { packagePath, sha256OfFile } from "../../io/files.js";
import { noteReads } from "../../io/reads.js";
import { watch } from "./watch.js";

const SYSTEM_FOLDERS = ["/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr", "/Library", "/System"];
/** Settings and credentials. */
const HOME_FOLDERS = [".aws", ".config", ".netrc", ".ssh"];
/** What the loader reads for itself, and keys. */
const PASSED_OVER = /^(package\.json|tsconfig.*\.json|\.env)$/;
const LOADER_CACHE = join(tmpdir(), "tsx-");
const LOADER_PACKAGES = /^(tickgap|tsx|esbuild|@esbuild\/.*|get-tsconfig|resolve-pkg-maps)$/;
const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/;
/** Files are stamped by a clock that lags ours by up to this. */
const CLOCK_LAG_MS = 10;

/** Whether each folder is the user's. The nearest one above a file decides. */
const folders = new Map<string, boolean>();
const stamps = new Map<string, string>();

function ownerOf(path: string): "user" | "package" | "system" {
  if (folders.has(path)) return folders.get(path) ? "user" : "system";
  if (basename(path) === "node_modules") return "package";
  if (path.startsWith(LOADER_CACHE) && dirname(path) === dirname(LOADER_CACHE)) return "system";
  return dirname(path) === path ? "user" : ownerOf(dirname(path));
}

function notePackage(path: string): void {
  const [folder, name] = PACKAGE_FOLDER.exec(path) ?? [];
  if (!folder || stamps.has(folder) || LOADER_PACKAGES.test(name)) return;
  stamps.set(folder, "");
  const { version } = JSON.parse(fs.readFileSync(join(folder, "package.json"), "utf8"));
  noteReads({ packages: [[name, String(version)]] });
}

function noteFile(path: string): void {
  const stats = fs.statSync(path);
  const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  if (stamps.get(path) === stamp || !stats.isFile()) return;
  stamps.set(path, stamp);
  // A file that was written during this job is its own output, as a simulator's may be.
  if (stats.mtimeMs >= watch.startedAtMs - CLOCK_LAG_MS && stats.mtimeMs <= Date.now() + 1) return;
  noteReads({ files: [[path, sha256OfFile(path)]] });
}

export function noteRead(given: unknown): void {
  try {
    const path = given instanceof URL ? fileURLToPath(given) : resolve(String(given));
    const owner = PASSED_OVER.test(basename(path)) ? "system" : ownerOf(path);
    if (owner === "package") notePackage(path);
    if (owner === "user") noteFile(path);
  } catch {
    // A file that cannot be read is for the user's own call to report.
  }
}

function isForReading(flags: unknown): boolean {
  if (typeof flags === "number") return (flags & (fs.constants.O_WRONLY | fs.constants.O_CREAT)) === 0;
  return typeof flags !== "string" || flags.startsWith("r");
}

function listenTo(owner: object, names: readonly string[]): void {
  const functions = owner as Record<string, (...input: unknown[]) => unknown>;
  for (const name of names) {
    functions[name] = new Proxy(functions[name], {
      apply(original, self, input) {
        if (watch.callee !== 0 && (!name.startsWith("open") || isForReading(input[1]))) noteRead(input[0]);
        return Reflect.apply(original, self, input);
      },
    });
  }
}

/** Takes the script's folder for the user's. From the first script on, whatever users' code reads is noted. */
export function trackReadsOf(script: string): void {
  if (folders.size === 0) {
    const ours = ["dist", "models", "node_modules"].map(packagePath);
    const personal = HOME_FOLDERS.map((name) => homedir() + sep + name);
    for (const folder of [...SYSTEM_FOLDERS, ...ours, ...personal]) folders.set(resolve(folder), false);
    folders.set(process.cwd(), true);
    listenTo(fs, ["readFile", "readFileSync", "open", "openSync", "openAsBlob", "createReadStream"]);
    listenTo(fs.promises, ["readFile", "open"]);
    syncBuiltinESMExports();
  }
  folders.set(dirname(script), true);
}
