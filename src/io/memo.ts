import { statSync } from "node:fs";
import { withFileError } from "./files.js";

const memories: Map<string, unknown>[] = [];

export function forgetMemoized(): void {
  for (const memory of memories) memory.clear();
}

/** Remembers a loader's results by its JSON arguments, so that a worker opens each file or process once. */
export function memoized<Arguments extends unknown[], Value>(
  load: (...input: Arguments) => Value,
): (...input: Arguments) => Value {
  const loaded = new Map<string, Value>();
  memories.push(loaded);
  return (...input) => {
    const key = JSON.stringify(input);
    if (!loaded.has(key)) loaded.set(key, load(...input));
    return loaded.get(key) as Value;
  };
}

/** Like `memoized`, for a reader of files. A long-lived process reads a file again once it has changed. */
export function memoizedByFile<Settings extends unknown[], Value>(
  read: (path: string, ...settings: Settings) => Value,
): (path: string, ...settings: Settings) => Value {
  const readVersion = memoized((_version: string, path: string, settings: Settings) =>
    read(path, ...settings),
  );
  return (path, ...settings) => {
    const { ino, size, mtimeMs } = withFileError("read", path, () => statSync(path));
    return readVersion(`${ino} ${size} ${mtimeMs}`, path, settings);
  };
}
