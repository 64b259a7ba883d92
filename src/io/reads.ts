// What users' code has imported and read, beyond the files that a command names.
import { relative, sep } from "node:path";

export interface Reads {
  /** The SHA-256 of each file, by its path from the working folder. One that changed meanwhile stands twice. */
  readonly files: readonly (readonly [path: string, sha256: string])[];
  readonly packages: readonly (readonly [name: string, version: string])[];
}

const files: Reads["files"][number][] = [];
const packages: Reads["packages"][number][] = [];

/** Takes absolute paths. */
export function noteReads(reads: Partial<Reads>): void {
  for (const [path, hash] of reads.files ?? []) files.push([relative(".", path).split(sep).join("/"), hash]);
  packages.push(...(reads.packages ?? []));
}

/** What this thread has noted since the last call. */
export function takeReads(): Reads | undefined {
  return files.length + packages.length > 0
    ? { files: files.splice(0), packages: packages.splice(0) }
    : undefined;
}
