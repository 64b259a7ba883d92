import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { onFile, readText, TEMPORARY_FILE, writeAtomically } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { parseJson } from "../../io/json-lines.js";
import { lockFolder } from "./folder-lock.js";
import { Journal } from "./journal.js";
import { differingKeys, type Plan } from "./plan.js";

export const RESULT_FILE = "result.json";
const JOURNAL_FILE = "unfinished.jsonl";
/** What any command writes beside its result. A clash must show before the run, and not at its end. */
const OUTPUT_FILE = /^(episodes\.csv|report\.html|report-[a-z\d-]+\.svg|(answers|decisions|replies)\.jsonl)$/;

/** Contents by file name. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

export interface OutFolder {
  readonly journal: Journal;
  /** Writes the files, and then the result, whose presence means that the run is whole. */
  finish(files: Files, resultJson: string): void;
  close(): void;
}

const anyRecord = z.record(z.string(), z.unknown());
const owned = z.object({
  plan: z.object({ command: z.string(), options: anyRecord, files: anyRecord, tickgap: z.string() }),
});

function refuseOtherPlan(folder: string, what: string, saved: unknown, plan: Plan): void {
  const other = owned.safeParse(saved).data?.plan;
  if (isDeepStrictEqual(other, plan)) return;
  const changes =
    other?.command === plan.command
      ? [...differingKeys(other.options, plan.options), ...differingKeys(other.files, plan.files)]
      : ["command"];
  const cause = other
    ? `it differs in ${changes.join(", ") || "tickgap's version"}`
    : "tickgap did not write it";
  throw new InputError(
    `${folder} holds ${what} of another plan: ${cause}. Choose another --out, or delete that one.`,
  );
}

/** Claims a folder for a plan. The same plan runs again or resumes; anything else that is there stays untouched. */
export async function openOutFolder(folder: string, plan: Plan): Promise<OutFolder> {
  const created = onFile("create", folder, () => mkdirSync(folder, { recursive: true }));
  const unlock = await lockFolder(folder);
  const close = (): void => {
    unlock();
    if (created && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  };
  try {
    const resultPath = join(folder, RESULT_FILE);
    const journal = new Journal(join(folder, JOURNAL_FILE), plan);
    const hasResult = existsSync(resultPath);
    if (hasResult) refuseOtherPlan(folder, "the result", parseJson(readText(resultPath), resultPath), plan);
    if (journal.header) refuseOtherPlan(folder, "an unfinished run", journal.header, plan);
    const names = readdirSync(folder);
    const stranger = names.find((name) => OUTPUT_FILE.test(name));
    if (stranger && !hasResult && !journal.header) {
      throw new InputError(
        `${join(folder, stranger)} belongs to no result, and would be overwritten. Choose another --out.`,
      );
    }
    for (const name of names) if (TEMPORARY_FILE.test(name)) rmSync(join(folder, name));

    const finish = (files: Files, resultJson: string): void => {
      journal.start();
      for (const [name, content] of Object.entries(files)) writeAtomically(join(folder, name), content);
      writeAtomically(resultPath, resultJson);
      rmSync(join(folder, JOURNAL_FILE));
    };
    return { journal, finish, close };
  } catch (error) {
    close();
    throw error;
  }
}
