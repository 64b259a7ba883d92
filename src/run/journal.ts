import { appendFileSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { sha256, withFileError, writeAtomically } from "../io/files.js";
import { validate } from "../io/input-error.js";
import { parseJson } from "../io/json-lines.js";
import { isScheduleSpec } from "../schedules/spec.js";
import type { Job } from "./job.js";
import type { Plan } from "./result.js";
import { asStoredJob, TIMING_VERSION, wasWrongIn } from "./stored-rules.js";

export const JOURNAL_FILE = "unfinished.jsonl";
const JOURNAL_VERSION = 3;
const NEWLINE = 0x0a;

const lineSchema = z.union(
  [
    z.tuple([z.string(), z.unknown()]),
    z.object({ version: z.literal([1, 2, JOURNAL_VERSION]), plan: z.unknown() }),
    z.object({ read: z.record(z.string(), z.string()) }),
  ],
  "this is no line of a journal that this version of tickgap can read",
);

/** Reduces specs to the text that the user wrote, so that changes to the parser do not invalidate a journal. */
function asWritten(key: string, value: unknown): unknown {
  if (key === "loader") return undefined;
  return isScheduleSpec(value) ? value.text : value;
}

function jsonOf({ kind, input }: Job): string {
  return JSON.stringify({ kind, input }, asWritten);
}

function keyOf(json: string): string {
  return sha256(json).slice(0, 32);
}

/** Whether the folder holds a run that was begun under earlier rules of timing. Its first line says so. */
export function holdsStoredRun(folder: string): boolean {
  const path = join(folder, JOURNAL_FILE);
  if (!existsSync(path)) return false;
  const start = withFileError("read", path, () => readFileSync(path)).toString("utf8", 0, 20);
  return Number(/^\{"version":(\d+),/.exec(start)?.[1]) < TIMING_VERSION;
}

interface Output {
  readonly output: unknown;
  /** The format version of the latest plan line before this entry. */
  readonly version: number;
}

/**
 * The finished jobs of an unfinished run: a line with its plan, and then a line for each job as it ends and for each
 * file that is first read on the way. A journal of an earlier version goes on under a further line with a plan.
 */
export class Journal {
  /** The latest line with a plan, which says whose journal this is. */
  readonly header?: { readonly version: number; readonly plan?: unknown };
  /** The files that were first read after the plan was made. */
  readonly read: Record<string, string> = {};
  private readonly outputs = new Map<string, Output>();
  private wholeBytes = 0;
  private started = false;

  constructor(
    private readonly path: string,
    private readonly plan: Plan,
  ) {
    if (!existsSync(path)) return;
    const bytes = withFileError("read", path, () => readFileSync(path));
    // A kill or a full disk can leave half a line at the end. That job is simply done again.
    for (
      let line = 1, end = bytes.indexOf(NEWLINE);
      end >= 0;
      line++, end = bytes.indexOf(NEWLINE, end + 1)
    ) {
      const place = `${path}, line ${line}`;
      const value = validate(
        lineSchema,
        parseJson(bytes.toString("utf8", this.wholeBytes, end), place),
        place,
      );
      if (Array.isArray(value))
        this.outputs.set(value[0], { output: value[1], version: this.header?.version ?? JOURNAL_VERSION });
      else if ("read" in value) Object.assign(this.read, value.read);
      else this.header = value;
      this.wholeBytes = end + 1;
    }
    if (this.wholeBytes > 0) this.header ??= { version: JOURNAL_VERSION };
  }

  /**
   * Returns the job's output from an earlier attempt, if any. `isCorrected` excludes jobs that earlier rules got wrong.
   */
  recall(job: Job, isCorrected: (json: string) => boolean): unknown {
    if (this.outputs.size === 0) return undefined;
    const json = jsonOf(job);
    const own = this.outputs.get(keyOf(json));
    if (own && own.version >= TIMING_VERSION) return own.output;
    const stored = this.outputs.get(keyOf(asStoredJob(json)));
    if (!stored || stored.version >= TIMING_VERSION) return undefined;
    return isCorrected(json) || wasWrongIn(stored.version, json) ? undefined : stored.output;
  }

  /** Marks the folder as this plan's. It waits for the first write, so that a run that fails at once leaves nothing. */
  start(): void {
    if (this.started) return;
    const header = { version: JOURNAL_VERSION, plan: this.plan };
    if (this.header) withFileError("write", this.path, () => truncateSync(this.path, this.wholeBytes));
    else writeAtomically(this.path, `${JSON.stringify(header)}\n`);
    this.started = true;
    if (this.header && this.header.version < JOURNAL_VERSION) this.append(header);
  }

  record(job: Job, output: unknown): void {
    this.append([keyOf(jsonOf(job)), output]);
  }

  recordRead(files: Readonly<Record<string, string>>): void {
    if (Object.keys(files).length > 0) this.append({ read: files });
  }

  private append(line: object): void {
    this.start();
    withFileError("write", this.path, () => appendFileSync(this.path, `${JSON.stringify(line)}\n`));
  }
}
