import { readdirSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withFileError } from "../io/files.js";
import { InputError } from "../io/input-error.js";

const LOCK_NAME = /^\.lock-(\d+)-(.*)$/;
const HEARTBEAT_MS = 5000;
/** Another machine's process cannot be looked up, so its lock lapses when it has gone untouched this long. */
const LAPSE_MS = 120_000;
const TIE_BREAK_MS = 300;

const HOST = encodeURIComponent(hostname());
const heldHere = new Set<string>();

/** Whether this host has such a process. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function isAlive(folder: string, name: string): boolean {
  const [, pid, host] = LOCK_NAME.exec(name) ?? [];
  if (host !== HOST)
    return Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) < LAPSE_MS;
  return isRunning(Number(pid));
}

/** Returns the lock of another running process, if there is one, and removes the locks of dead ones. */
function findRival(folder: string, ownName: string): string | undefined {
  for (const name of readdirSync(folder).sort()) {
    if (name === ownName || !LOCK_NAME.test(name)) continue;
    if (isAlive(folder, name)) return name;
    rmSync(join(folder, name), { force: true });
  }
  return undefined;
}

/**
 * Makes this run the folder's only writer, and returns the release. Each run leaves a file of its own and then looks
 * for others. With one shared file, two runs could both take over a dead run's lock.
 */
export async function lockFolder(folder: string): Promise<() => void> {
  const name = `.lock-${process.pid}-${HOST}`;
  const path = resolve(folder, name);
  const busy = (lock: string): InputError =>
    new InputError(`Another run is writing to ${folder}. If that is not so, delete ${join(folder, lock)}.`);
  if (heldHere.has(path)) throw busy(name);
  withFileError("write to", folder, () => writeFileSync(path, ""));
  heldHere.add(path);
  // A failed heartbeat is no reason to stop the run.
  const heartbeat = setInterval(() => utimes(path, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  const release = (): void => {
    clearInterval(heartbeat);
    rmSync(path, { force: true });
    heldHere.delete(path);
  };

  let rival = findRival(folder, name);
  // Of two runs that start together, the one whose name sorts first waits for the other to give way.
  if (rival && name < rival) rival = await sleep(TIE_BREAK_MS).then(() => findRival(folder, name));
  if (!rival) return release;
  release();
  throw busy(rival);
}
