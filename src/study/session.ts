import { availableParallelism } from "node:os";
import { z } from "zod";
import { DEFAULT_TIMEOUT_MS, type Host } from "../catalog/host.js";
import { InputError } from "../io/input-error.js";
import { formatEpisodes } from "./episodes-csv.js";
import type { Job, JobKind, Runner } from "./job.js";
import { durationOption, parseOptions, wholeOption } from "./options.js";
import { type Files, type OutFolder, openOutFolder } from "./out-folder.js";
import { type Plan, RESULT_VERSION } from "./plan.js";
import { createPool } from "./pool.js";
import { formatResult, type Result } from "./result.js";

export interface Progress {
  /** What is being done, such as "playing". */
  readonly activity: string;
  readonly done: number;
  readonly total: number;
}

/** How a run is carried out. Nothing here changes its result. */
export interface RunContext {
  /** Worker threads, from 1 to 256. The default is one for each core, and 8 at most. */
  readonly threads?: number;
  /** A folder for `result.json` and `episodes.csv`. An interrupted run resumes from it. */
  readonly out?: string;
  /** The Python interpreter for `.py` files and Gymnasium. The default is `python3`. */
  readonly python?: string;
  /** How long one call of a user's scene, policy or server may take, such as `60s` (the default). */
  readonly timeout?: string;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
  /** Told what is worth knowing before the end, such as how long the run will take. */
  readonly onNotice?: (notice: string) => void;
  /** Makes further files for `out` from the result, such as the HTML report. */
  readonly report?: (result: Result) => Files | Promise<Files>;
}

const machineOptions = z.object({
  threads: wholeOption(1, 256).default(Math.min(8, availableParallelism())),
  out: z.string().min(1).optional(),
  python: z.string().min(1).optional(),
  timeout: durationOption.pipe(z.number().min(1).max(86_400_000)).default(DEFAULT_TIMEOUT_MS),
});

/** One run's workers and output folder. */
export class Session {
  readonly host: Host;
  readonly threads: number;
  private runner?: Runner;
  private folder?: OutFolder;
  private plan?: Plan;
  private readonly files: Record<string, string | Uint8Array> = {};

  private constructor(readonly context: RunContext) {
    const { threads, python, timeout } = parseOptions(machineOptions, context);
    this.threads = threads;
    this.host = { python, timeoutMs: timeout };
  }

  /** Does the work, saves what it finds where the context says, and stops the workers whatever happens. */
  static async open<Findings extends object>(
    context: RunContext,
    work: (session: Session) => Promise<Findings>,
  ): Promise<Findings & Result> {
    context.signal?.throwIfAborted();
    const session = new Session(context);
    const stopWorkers = (): void => void session.runner?.close();
    context.signal?.addEventListener("abort", stopWorkers);
    try {
      return await session.finish(await work(session));
    } catch (error) {
      context.signal?.throwIfAborted();
      throw error;
    } finally {
      context.signal?.removeEventListener("abort", stopWorkers);
      await session.runner?.close();
      session.folder?.close();
    }
  }

  /** States the plan once the input has been checked, and claims the output folder. Jobs are kept on disk from here on. */
  async begin(plan: Plan): Promise<void> {
    this.plan = plan;
    if (this.context.out !== undefined) this.folder = await openOutFolder(this.context.out, plan);
  }

  /** The jobs' outputs, in the order of their inputs. With an activity, progress is reported under that name. */
  async run<Kind extends JobKind>(
    kind: Kind["kind"],
    inputs: readonly Kind["input"][],
    activity?: string,
  ): Promise<Kind["output"][]> {
    this.runner ??= createPool(this.threads, this.host);
    const { runner } = this;
    const outputs = new Array<Kind["output"]>(inputs.length);
    let [next, done] = [0, 0];
    let failed = false;
    const lane = async (): Promise<void> => {
      while (next < inputs.length && !failed) {
        this.context.signal?.throwIfAborted();
        const index = next++;
        const job: Job = { kind, input: inputs[index] };
        outputs[index] = this.folder?.journal.recall(job);
        if (outputs[index] === undefined) {
          const reply = await runner.run(job);
          if ("refusal" in reply) throw new InputError(reply.refusal);
          // After a failed write the journal may end in half a line, which nothing may follow.
          if (!failed) this.folder?.journal.record(job, reply.output);
          outputs[index] = reply.output;
        }
        if (activity) this.context.onProgress?.({ activity, done: ++done, total: inputs.length });
      }
    };
    const stopLanes = (error: unknown): never => {
      failed = true;
      throw error;
    };
    // Two lanes for each worker, so that none idles while this thread is busy.
    await Promise.all(Array.from({ length: 2 * runner.capacity }, () => lane().catch(stopLanes)));
    return outputs;
  }

  /** Adds a file to the output folder, if there is one. It is written with the result. */
  attach(name: string, content: string | Uint8Array): void {
    this.files[name] = content;
  }

  private async finish<Findings extends object>(findings: Findings): Promise<Findings & Result> {
    if (!this.plan) throw new Error("A session must begin with a plan.");
    const result: Findings & Result = { version: RESULT_VERSION, ...findings, plan: this.plan };
    if (!this.folder) return result;
    if (result.rows) this.attach("episodes.csv", formatEpisodes(result.rows));
    const report = await this.context.report?.(result);
    this.context.signal?.throwIfAborted();
    this.folder.finish({ ...this.files, ...report }, formatResult(result));
    return result;
  }
}
