import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { register as registerRequire } from "tsx/cjs/api";
import { register as registerImport } from "tsx/esm/api";
import { readBytes } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { LOADING, watch } from "./watch.js";

export type Exports = Readonly<Record<string, unknown>>;

// Both kinds of module, since the user's project may be either. The namespace leaves every other import alone.
const namespace = "tickgap";
registerRequire({ namespace });
const loader = registerImport({ namespace });

/** Runs a `.ts` or `.js` file, and makes something of its exports. What it throws comes back with the user's frames. */
export async function loadModule<Value>(
  path: string,
  read: (exports: Exports) => Value | Promise<Value>,
): Promise<Value> {
  readBytes(path);
  watch.place = path;
  try {
    return await watch.call(LOADING, async () => {
      const module = await loader.import(pathToFileURL(resolve(path)).href, import.meta.url);
      // A CommonJS file's exports arrive as its default one.
      const inner = module.default;
      const isExports =
        inner?.__esModule ||
        (typeof inner === "object" && inner !== null && !("start" in inner || "decide" in inner));
      return read(isExports ? { ...module, ...inner } : module);
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    const trace = (error instanceof Error && error.stack) || String(error);
    throw new InputError(
      `${path}: ${trace.replace(/\n\s+at .*(node:|node_modules|user-module|watch\.js).*/g, "")}`,
    );
  }
}
