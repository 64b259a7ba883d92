import { statSync } from "node:fs";
import { onFile } from "../io/files.js";
import { memoized } from "./memo.js";

/** Like `memoized`, for a reader of files. A long-lived process reads a file again once it has changed. */
export function memoizedByFile<Settings extends unknown[], Value>(
  read: (path: string, ...settings: Settings) => Value,
): (path: string, ...settings: Settings) => Value {
  const readVersion = memoized((_version: string, path: string, settings: Settings) =>
    read(path, ...settings),
  );
  return (path, ...settings) => {
    const { ino, size, mtimeMs } = onFile("read", path, () => statSync(path));
    return readVersion(`${ino} ${size} ${mtimeMs}`, path, settings);
  };
}
