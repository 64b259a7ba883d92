import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { register as registerRequire } from "tsx/cjs/api";
import { type NamespacedUnregister, register as registerImport } from "tsx/esm/api";
import { readBytes, readText } from "../../io/files.js";
import { codedError, messageOf } from "../../io/input-error.js";
import { noteRead, trackReadsOf } from "./read-tracker.js";
import { LOADING, watch } from "./watch.js";

export type Exports = Readonly<Record<string, unknown>>;

// The namespace leaves every other import of this thread alone.
const namespace = "tickgap";
const commonJs = registerRequire({ namespace });
let esModules: NamespacedUnregister | undefined;

function isInModulePackage(path: string): boolean {
  const folder = dirname(path);
  const manifest = join(folder, "package.json");
  if (existsSync(manifest)) return JSON.parse(readText(manifest)).type === "module";
  return folder !== path && isInModulePackage(folder);
}

/** `import` would load CommonJS too, but its stack traces would then show no file or line. */
async function exportsOf(file: string): Promise<Exports> {
  if (/\.m[jt]s$/i.test(file) || (/\.[jt]s$/i.test(file) && isInModulePackage(file))) {
    esModules ??= registerImport({ namespace, onImport: (url) => noteRead(new URL(url)) });
    return esModules.import(pathToFileURL(file).href, import.meta.url);
  }
  const exported = commonJs.require(file, import.meta.url);
  // `module.exports` may be the scene or policy itself.
  const isWhole = typeof exported === "function" || exported?.start || exported?.decide;
  return isWhole ? { default: exported } : { ...exported };
}

/** Runs a `.ts` or `.js` file, and makes something of its exports. A fault is reported under the file's name. */
export async function loadModule<Value>(
  path: string,
  read: (exports: Exports) => Value | Promise<Value>,
): Promise<Value> {
  readBytes(path);
  trackReadsOf(realpathSync(path));
  watch.place = path;
  try {
    return await watch.call(LOADING, async () => read(await exportsOf(realpathSync(path))));
  } catch (error) {
    const cause = messageOf(error);
    const hint = cause.includes("Top-level await")
      ? "\nName the file .mts or .mjs, or await inside makePolicy or makeScene."
      : "";
    throw codedError("user-code-failed", `${path}: ${cause}${hint}`);
  }
}
