import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { readText, writeAtomically } from "../../io/files.js";
import { codedError, validate } from "../../io/input-error.js";
import { parseJson } from "../../io/json-lines.js";
import { addedFiles, changedFiles, changedPlay, packageWarnings } from "../../run/provenance.js";
import { differingKeys } from "../../run/result.js";

export const FREEZE_VERSION = 3;

const STRICTER_BOUNDS =
  "The study was frozen in format version 2. The upper bound of a loss now allows for skew and for crashes that were not " +
  "seen, so it may be higher than it was then, and no option restores the old rule.";

const byName = z.record(z.string(), z.string());
const recordSchema = z.strictObject({
  version: z.literal([1, 2, FREEZE_VERSION]),
  /** Of the study file's bytes. */
  sha256: z.string(),
  /** As in a plan. Version 1 has only the files that the study names. */
  files: byName,
  probes: byName.optional(),
  packages: byName.optional(),
  /** The plan as it was read, so that a later change can be named. */
  study: z.record(z.string(), z.unknown()),
});

/** What a study was when it was frozen. */
export type FreezeRecord = z.output<typeof recordSchema>;

export function readFreezeRecord(path: string): FreezeRecord | undefined {
  return existsSync(path) ? validate(recordSchema, parseJson(readText(path), path), path) : undefined;
}

/** Refuses a study that has changed since it was frozen, and gives warnings of what the record cannot vouch for. */
export function checkFrozen(then: FreezeRecord, now: FreezeRecord, studyFile: string): string[] {
  const keys = differingKeys(then.study, now.study).join(", ") || "comments or layout";
  const isSamePlan = then.sha256 === now.sha256;
  const changes = [
    ...(isSamePlan ? [] : [`the plan (${keys})`]),
    ...changedFiles(then, now, dirname(studyFile)),
    ...(isSamePlan && then.version > 1 ? addedFiles(then, now) : []),
  ];
  if (changes.length === 0) changes.push(...changedPlay(then, now));
  if (changes.length === 0) {
    const packages = packageWarnings(then, now, "when the study was frozen");
    if (then.version === 2 && now.study.unit !== "game") return [STRICTER_BOUNDS, ...packages];
    if (then.version > 1) return packages;
    return [
      "The study was frozen in format version 1. So it keeps unit: game, and only the files that it names are " +
        "checked, not what they import or read. To have both as they are today, freeze a copy.",
    ];
  }
  throw codedError(
    "inputs-changed",
    `${studyFile} has changed since it was frozen, in ${changes.join(" and ")}. Undo that, or copy it ` +
      "to a new study and freeze the copy.",
  );
}

export function writeFreezeRecord(path: string, record: FreezeRecord): void {
  writeAtomically(path, `${JSON.stringify(record, null, 2)}\n`);
}
