import { existsSync } from "node:fs";
import { z } from "zod";
import { readText, writeAtomically } from "../../io/files.js";
import { InputError, validate } from "../../io/input-error.js";
import { parseJson } from "../../io/json-lines.js";
import { differingKeys } from "../run/plan.js";

const recordSchema = z.strictObject({
  version: z.literal(1),
  /** Of the study file's bytes. */
  sha256: z.string(),
  /** Of each model, module and log, by the name that the study gives it. */
  files: z.record(z.string(), z.string()),
  /** The plan as it was read, so that a later change can be named. */
  study: z.record(z.string(), z.unknown()),
});

/** What a study was when it was frozen. */
export type FreezeRecord = z.output<typeof recordSchema>;

/** Whether the study is frozen. It throws if it is, and has changed since. */
export function checkFrozen(path: string, now: FreezeRecord, studyFile: string): boolean {
  if (!existsSync(path)) return false;
  const then = validate(recordSchema, parseJson(readText(path), path), path);
  const keys = differingKeys(then.study, now.study).join(", ") || "comments or layout";
  const changes = [
    ...(then.sha256 === now.sha256 ? [] : [`the plan (${keys})`]),
    ...differingKeys(then.files, now.files).filter(
      (name) => then.sha256 === now.sha256 || (name in then.files && name in now.files),
    ),
  ];
  if (changes.length === 0) return true;
  throw new InputError(
    `${studyFile} has changed since it was frozen, in ${changes.join(" and ")}. Undo that, or copy it ` +
      "to a new study and freeze the copy.",
  );
}

export function writeFreezeRecord(path: string, record: FreezeRecord): void {
  writeAtomically(path, `${JSON.stringify(record, null, 2)}\n`);
}
