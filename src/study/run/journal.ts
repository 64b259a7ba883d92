import { appendFileSync, existsSync, readFileSync, truncateSync } from "node:fs";
import { onFile, sha256, writeAtomically } from "../../io/files.js";
import { parseJson } from "../../io/json-lines.js";
import type { Job } from "./job.js";
import type { Plan } from "./plan.js";

const JOURNAL_VERSION = 1;
const NEWLINE = 0x0a;

function keyOf(job: Job): string {
  return sha256(JSON.stringify(job)).slice(0, 32);
}

/** The finished jobs of an unfinished run: a line with its plan, and then a line for each job as it ends. */
export class Journal {
  /** The first line that was found, which says whose journal this is. */
  readonly header: unknown;
  private readonly outputs = new Map<string, unknown>();
  private wholeBytes = 0;
  private started = false;

  constructor(
    private readonly path: string,
    private readonly plan: Plan,
  ) {
    if (!existsSync(path)) return;
    const bytes = onFile("read", path, () => readFileSync(path));
    // A kill or a full disk can leave half a line at the end. That job is simply done again.
    for (
      let line = 1, end = bytes.indexOf(NEWLINE);
      end >= 0;
      line++, end = bytes.indexOf(NEWLINE, end + 1)
    ) {
      const value = parseJson(bytes.toString("utf8", this.wholeBytes, end), `${path}, line ${line}`);
      if (line === 1) this.header = value;
      else this.outputs.set(...(value as [string, unknown]));
      this.wholeBytes = end + 1;
    }
  }

  /** The job's output from an earlier attempt, if there is one. */
  recall(job: Job): unknown {
    return this.outputs.size === 0 ? undefined : this.outputs.get(keyOf(job));
  }

  /** Marks the folder as this plan's. It waits for the first write, so that a run that fails at once leaves nothing. */
  start(): void {
    if (this.started) return;
    if (this.header) onFile("write", this.path, () => truncateSync(this.path, this.wholeBytes));
    else writeAtomically(this.path, `${JSON.stringify({ version: JOURNAL_VERSION, plan: this.plan })}\n`);
    this.started = true;
  }

  record(job: Job, output: unknown): void {
    this.start();
    onFile("write", this.path, () => appendFileSync(this.path, `${JSON.stringify([keyOf(job), output])}\n`));
  }
}
