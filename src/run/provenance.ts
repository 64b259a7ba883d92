// Records the files, packages and probes that a result depends on.

import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { sha256OfFile, withFileError } from "../io/files.js";
import { codedError } from "../io/input-error.js";
import type { Reads } from "../io/reads.js";
import type { Probe } from "./job.js";
import type { Plan } from "./result.js";

type Hashes = Readonly<Record<string, string>>;

/** What a plan or a freeze record says of the code and data behind it. */
export type Sources = Pick<Plan, "files" | "probes" | "packages">;

function sorted(entries: Iterable<readonly [string, string]>): Record<string, string> {
  return Object.fromEntries([...entries].sort(([one], [other]) => (one < other ? -1 : 1)));
}

function differing(then: Hashes = {}, now: Hashes = {}): string[] {
  return Object.keys(then).filter((name) => Object.hasOwn(now, name) && then[name] !== now[name]);
}

/** The files that have changed. One that has not been read yet is compared as it lies in the folder. */
export function changedFiles(then: Sources, now: Sources, folder: string): string[] {
  const unread = Object.keys(then.files).filter((name) => !Object.hasOwn(now.files, name));
  const onDisk = unread.filter((name) => {
    const path = resolve(folder, name);
    return existsSync(path) && withFileError("read", name, () => sha256OfFile(path)) !== then.files[name];
  });
  return [...differing(then.files, now.files), ...onDisk];
}

export function addedFiles(then: Sources, now: Sources): string[] {
  return Object.keys(now.files).filter((name) => !Object.hasOwn(then.files, name));
}

/** Describes each probe that has changed, as in "how policy.py plays the first seed". */
export function changedPlay(then: Sources, now: Sources): string[] {
  return differing(then.probes, now.probes).map(
    (name) => `how ${name} plays the first seed (as new weights would make it)`,
  );
}

/** A new version seldom changes an episode, so it only warns. */
export function packageWarnings(then: Sources, now: Sources, since: string): string[] {
  return differing(then.packages, now.packages).map(
    (name) => `${name} was version ${then.packages?.[name]} ${since}, and is now ${now.packages?.[name]}.`,
  );
}

/** What one run has read so far. Every worker must have read the same. */
export class Provenance {
  readonly probes: Probe[] = [];
  private readonly files = new Map<string, string>();
  private readonly packages = new Map<string, string>();

  constructor(
    private readonly folder: string,
    private readonly warn: (warning: string) => void,
  ) {}

  /** Gives the files that are new to the run. `where` names the machine, if it is another. */
  add({ files, packages }: Reads, where?: string): Hashes {
    for (const [name, version] of packages) {
      const known = this.packages.get(name) ?? version;
      this.packages.set(name, known);
      if (known !== version)
        this.warn(`${name} is version ${known} here, but ${version} on ${where ?? "a worker"}.`);
    }
    const added = files.filter(([name]) => !this.files.has(name));
    for (const [name, hash] of files) {
      if ((this.files.get(name) ?? hash) !== hash) {
        throw codedError(
          "inputs-changed",
          where === undefined
            ? `${name} has changed since the run first read it, so episodes from before and after cannot be pooled. ` +
                "Undo that, or start again with a copy that nothing writes to."
            : `${name} on ${where} differs from the run's, so their episodes cannot be pooled. Give every worker the same files.`,
        );
      }
      this.files.set(name, hash);
    }
    return Object.fromEntries(added);
  }

  /** The named files of a plan, and then those that were read besides. */
  filesOf(named: Hashes): Hashes {
    const realPath = (name: string): string => {
      const path = resolve(this.folder, name);
      return existsSync(path) ? realpathSync(path) : path;
    };
    const names = new Map(Object.keys(named).map((name) => [realPath(name), name]));
    const others = [...this.files].filter(([path, hash]) => {
      const name = Object.hasOwn(named, path) ? path : names.get(realPath(path));
      if (name !== undefined && named[name] !== hash)
        throw codedError("inputs-changed", `${name} changed while it was being loaded.`);
      return name === undefined;
    });
    return { ...named, ...sorted(others) };
  }

  /** The plan, with all that is known so far. */
  complete(plan: Plan): Plan {
    return {
      ...plan,
      files: this.filesOf(plan.files),
      ...(this.probes.length > 0 && { probes: sorted(this.probes.map(({ name, hash }) => [name, hash])) }),
      ...(this.packages.size > 0 && { packages: sorted(this.packages) }),
    };
  }
}
