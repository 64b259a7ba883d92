import type { Host } from "../../catalog/host.js";
import { InputError } from "../../io/input-error.js";
import { machineOf, type RunContext } from "./context.js";
import { formatEpisodes } from "./episodes-csv.js";
import type { JobKind, Runner } from "./job.js";
import { type OutFolder, openOutFolder } from "./out-folder.js";
import { type Plan, RESULT_VERSION } from "./plan.js";
import { createPool } from "./pool.js";
import { formatResult, type Result } from "./result.js";

/** One run's workers and output folder. */
export class Session {
  readonly host: Host;
  readonly threads: number;
  private runner?: Runner;
  private folder?: OutFolder;
  private plan?: Plan;
  private readonly files: Record<string, string | Uint8Array> = {};

  private readonly notes: string[] = [];

  private constructor(readonly context: RunContext) {
    ({ threads: this.threads, host: this.host } = machineOf(context));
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
    const { out, queue, onNotice } = this.context;
    if (out !== undefined) this.folder = await openOutFolder(out, plan);
    if (queue === undefined) return;
    await this.runner?.close();
    const { createQueueRunner } = await import("../queue/runner.js");
    this.runner = await createQueueRunner(queue, plan, onNotice);
  }

  /** The jobs' outputs, in the order of their inputs. With an activity, progress is reported under that name. */
  async run<Kind extends JobKind>(
    kind: Kind["kind"],
    inputs: readonly Kind["input"][],
    activity?: string,
  ): Promise<Kind["output"][]> {
    const outputs = new Array<Kind["output"]>(inputs.length);
    let [next, done] = [0, 0];
    let failed = false;
    const lane = async (): Promise<void> => {
      while (next < inputs.length && !failed) {
        this.context.signal?.throwIfAborted();
        const index = next++;
        const input = inputs[index];
        outputs[index] = this.recall<Kind>(kind, input);
        if (outputs[index] === undefined) {
          outputs[index] = await this.runAfresh<Kind>(kind, input);
          // After a failed write the journal may end in half a line, which nothing may follow.
          if (!failed) this.folder?.journal.record({ kind, input }, outputs[index]);
        }
        if (activity) this.context.onProgress?.({ activity, done: ++done, total: inputs.length });
      }
    };
    const stopLanes = (error: unknown): never => {
      failed = true;
      throw error;
    };
    // Two lanes for each worker, so that none idles while this thread is busy.
    await Promise.all(Array.from({ length: 2 * this.workers().capacity }, () => lane().catch(stopLanes)));
    return outputs;
  }

  /** A job's output from an interrupted attempt at this run, if there is one. */
  recall<Kind extends JobKind>(kind: Kind["kind"], input: Kind["input"]): Kind["output"] | undefined {
    return this.folder?.journal.recall({ kind, input });
  }

  /** Does one job, with no regard to the journal. */
  async runAfresh<Kind extends JobKind>(kind: Kind["kind"], input: Kind["input"]): Promise<Kind["output"]> {
    const reply = await this.workers().run({ kind, input });
    if ("refusal" in reply) throw new InputError(reply.refusal);
    return reply.output;
  }

  /** Adds to the result's warnings. */
  note(...notes: readonly string[]): void {
    this.notes.push(...notes);
  }

  /** Adds a file to the output folder, if there is one. It is written with the result. */
  attach(name: string, content: string | Uint8Array): void {
    this.files[name] = content;
  }

  private workers(): Runner {
    this.runner ??= createPool(this.threads, this.host);
    return this.runner;
  }

  private async finish<Findings extends object>(findings: Findings): Promise<Findings & Result> {
    if (!this.plan) throw new Error("A session must begin with a plan.");
    const { warnings: own = [] }: Pick<Result, "warnings"> = findings;
    const warnings = [...new Set([...this.notes, ...own])];
    const result: Findings & Result = { version: RESULT_VERSION, ...findings, warnings, plan: this.plan };
    if (!this.folder) return result;
    // The workers' memory is better spent on the files.
    await this.runner?.close();
    if (result.rows) this.attach("episodes.csv", formatEpisodes(result.rows));
    const report = await this.context.report?.(result);
    this.context.signal?.throwIfAborted();
    this.folder.finish({ ...this.files, ...report }, formatResult(result));
    return result;
  }
}
