import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { sha256, withFileError } from "../../io/files.js";
import { isRunning } from "../../run/folder-lock.js";

const PARTS = /\.parts-(?<host>[\da-f]{8})-(?<pid>\d+)-\w{6}$/;

function remove(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}

/**
 * The parts are written beside the file, since a temporary folder is often too small for images. An export that is killed
 * cannot remove its own, so the folder's name says whose they are, and the next export there removes them.
 */
export async function withPartsFolder<Value>(
  file: string,
  work: (folder: string) => Promise<Value>,
): Promise<Value> {
  const [parent, host] = [dirname(file), sha256(hostname()).slice(0, 8)];
  const folder = withFileError("write", file, () => {
    mkdirSync(parent, { recursive: true });
    for (const name of readdirSync(parent)) {
      const owner = PARTS.exec(name)?.groups;
      if (owner?.host === host && !isRunning(Number(owner.pid))) remove(join(parent, name));
    }
    return mkdtempSync(`${file}.parts-${host}-${process.pid}-`);
  });
  try {
    return await work(folder);
  } finally {
    remove(folder);
  }
}
