import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import {
  readText,
  sha256,
  sha256OfFile,
  TEMPORARY_FILE,
  withFileError,
  writeAtomically,
} from "../io/files.js";
import { codedError } from "../io/input-error.js";
import { parseJson } from "../io/json-lines.js";
import { lockFolder } from "./folder-lock.js";
import { JOURNAL_FILE, Journal } from "./journal.js";
import { addedFiles, changedFiles, changedPlay, packageWarnings } from "./provenance.js";
import { differingKeys, type Plan } from "./result.js";
import { STORED_DEFAULTS, storedOptions, TIMING_VERSION } from "./stored-rules.js";

export const RESULT_FILE = "result.json";
export const EPISODES_FILE = "episodes.csv";
/** Matches the files that any command writes beside its result, so that a clash is found before the run. */
export const OUTPUT_FILE =
  /^(episodes\.csv|report\.html|report-[a-z\d-]+\.svg|(answers|decisions|replies)\.jsonl)$/;
const RESULT = "the result";
const ADVICE = "Choose another --out, or delete that one.";

/** Contents by file name. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

export interface OutFolder {
  readonly journal: Journal;
  /** The files that the episodes in the journal were played with. */
  readonly files: Plan["files"];
  readonly warnings: readonly string[];
  /** Refuses, and discards, new episodes that differ from those of the result that is already in the folder. */
  expectSame(episodes: Uint8Array): void;
  /** Writes the files, and then the result, whose presence means that the run is whole. */
  finish(files: Files, resultJson: string): void;
  close(): void;
}

const hashes = z.record(z.string(), z.string());
const owned = z.object({
  version: z.number().default(TIMING_VERSION),
  chunks: z.unknown().optional(),
  plan: z.object({
    command: z.string(),
    options: z.record(z.string(), z.unknown()),
    files: hashes,
    probes: hashes.optional(),
    packages: hashes.optional(),
    tickgap: z.string(),
  }),
});

/** Converts a saved plan's options to today's form. Without chunks, the changed defaults did not affect a result. */
function optionsOf({ version, chunks, plan }: z.output<typeof owned>, now: Plan): Plan["options"] {
  if (version >= TIMING_VERSION) return plan.options;
  const isMoot = ([key, value]: [string, unknown]): boolean =>
    !chunks &&
    !(key in now.options) &&
    Object.entries(STORED_DEFAULTS).some((usual) => usual[0] === key && usual[1] === value);
  return Object.fromEntries(Object.entries(storedOptions(plan.options)).filter((entry) => !isMoot(entry)));
}

function changesSince(then: Plan, now: Plan, workingFolder: string): string[] {
  if (then.command !== now.command) return ["command"];
  // A newly read file may be a cache that the first run made, so it is allowed. A file that replaces another is not.
  const isReplaced = Object.keys(then.files).some((name) => !Object.hasOwn(now.files, name));
  const changes = [
    ...differingKeys(then.options, now.options),
    ...changedFiles(then, now, workingFolder),
    ...(isReplaced ? addedFiles(then, now) : []),
  ];
  if (changes.length > 0) return changes;
  return then.tickgap === now.tickgap ? changedPlay(then, now) : ["tickgap's version"];
}

/**
 * Claims a folder for a plan. The same plan runs again or resumes; anything else that is there stays untouched.
 * `corrected` says which of this plan's episodes were others before version 3.
 */
export async function openOutFolder(
  folder: string,
  plan: Plan,
  workingFolder: string,
  corrected: "some" | "all" | false,
): Promise<OutFolder> {
  const created = withFileError("create", folder, () => mkdirSync(folder, { recursive: true }));
  const unlock = await lockFolder(folder);
  const close = (): void => {
    unlock();
    if (created && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  };
  const warnings: string[] = [];

  /** `unit` is what a plan from before that option stands for. */
  const admit = (what: string, saved: unknown, unit: unknown, read: Plan["files"] = {}): Plan => {
    const work = owned.safeParse(saved).data;
    if (!work)
      throw codedError(
        "would-overwrite",
        `${folder} holds ${what} of another plan: tickgap did not write it. ${ADVICE}`,
      );
    const [found, given] = [work.plan, optionsOf(work, plan)];
    const options = "unit" in plan.options ? { unit, ...given } : given;
    const probes = corrected === "all" && work.version < TIMING_VERSION ? undefined : found.probes;
    const then = { ...found, options, probes, files: { ...found.files, ...read } };
    const changes = changesSince(then, plan, workingFolder);
    if (what === RESULT && work.version < TIMING_VERSION && (corrected || plan.command === "cure"))
      changes.push("the rules of play, which have been corrected since");
    const versions = packageWarnings(then, plan, `for ${what} in the output folder`);
    if (changes.length > 0) {
      const cause = [`it differs in ${changes.join(", ")}.`, ...versions].join(" ");
      throw codedError("inputs-changed", `${folder} holds ${what} of another plan: ${cause} ${ADVICE}`);
    }
    warnings.push(...versions);
    return then;
  };

  try {
    const [resultPath, episodesPath] = [RESULT_FILE, EPISODES_FILE].map((name) => join(folder, name));
    const journal = new Journal(join(folder, JOURNAL_FILE), plan);
    const hasResult = existsSync(resultPath);
    if (hasResult) admit(RESULT, parseJson(readText(resultPath), resultPath), "game");
    // The unit changes no episode, so an old run resumes under either.
    const unfinished =
      journal.header && admit("an unfinished run", journal.header, plan.options.unit, journal.read);
    const names = readdirSync(folder);
    const stranger = names.find((name) => OUTPUT_FILE.test(name));
    if (stranger && !hasResult && !unfinished) {
      throw codedError(
        "would-overwrite",
        `${join(folder, stranger)} belongs to no result, and would be overwritten. Choose another --out.`,
      );
    }
    for (const name of names) if (TEMPORARY_FILE.test(name)) rmSync(join(folder, name));

    const expectSame = (episodes: Uint8Array): void => {
      if (!hasResult || !existsSync(episodesPath) || sha256OfFile(episodesPath) === sha256(episodes)) return;
      rmSync(join(folder, JOURNAL_FILE), { force: true });
      throw codedError(
        "inputs-changed",
        `${episodesPath} holds other episodes than ${Object.keys(plan.probes ?? {}).join(" and ") || "this run"} played now, so ` +
          `something that the plan cannot see has changed, such as weights that native code loads. ${ADVICE}`,
      );
    };
    const finish = (files: Files, resultJson: string): void => {
      journal.start();
      for (const [name, content] of Object.entries(files)) writeAtomically(join(folder, name), content);
      writeAtomically(resultPath, resultJson);
      rmSync(join(folder, JOURNAL_FILE));
    };
    return { journal, files: unfinished?.files ?? {}, warnings, expectSame, finish, close };
  } catch (error) {
    close();
    throw error;
  }
}
