import { resolve } from "node:path";
import { InputError, lastLineOf } from "../io/input-error.js";
import type { Machine } from "../loaders/machine.js";
import { machineOf, type RunContext } from "./context.js";
import { formatEpisodes } from "./episodes-csv.js";
import { createInlineRunner } from "./inline.js";
import { flushSignals, interruptible } from "./interruptible.js";
import { type Job, type JobKind, type JobRunner, jobOf, type Probe } from "./job.js";
import { holdsStoredRun } from "./journal.js";
import { EPISODES_FILE, type OutFolder, openOutFolder } from "./out-folder.js";
import { createPool } from "./pool.js";
import { createPoolInFolder } from "./pool-in-folder.js";
import { probeOf } from "./probe.js";
import { Provenance } from "./provenance.js";
import { formatResult, type Plan, RESULT_VERSION, type Result } from "./result.js";
import { storedOptions } from "./stored-rules.js";

/** A job's own failure. Other input errors here mean that a file changed during the run. */
export class Refusal extends InputError {}

interface EndCheck {
  readonly name: string;
  hasDrifted(): Promise<boolean>;
}

/** One run's workers and output folder. */
export class Session {
  readonly machine: Machine;
  readonly threads: number;
  /** True if this continues work that was stored under earlier timing rules: an unfinished run or a frozen study. */
  isStoredWork: boolean;
  isAllCorrected = false;
  private readonly corrections: ((json: string) => boolean)[] = [];
  private readonly endChecks: EndCheck[] = [];
  private runner?: JobRunner;
  private out?: OutFolder;
  private plan?: Plan;
  private readonly files: Record<string, string | Uint8Array> = {};
  private readonly notes: string[] = [];
  private readonly lastNotes: string[] = [];
  private readonly provenance: Provenance;
  private named: Plan["files"] = {};
  private hasPlayed = false;
  private hasFailed = false;
  private isRepeatable = false;
  private isSerial = false;

  private constructor(
    readonly context: RunContext,
    /** What the paths of scenes, policies and schedules are relative to, and the working folder of users' code. */
    readonly folder: string,
  ) {
    const { threads, machine } = machineOf(context);
    const isPath = machine.python !== undefined && /[\\/]/.test(machine.python);
    this.threads = threads;
    this.isStoredWork = context.out !== undefined && holdsStoredRun(context.out);
    this.machine =
      isPath && folder !== "." ? { ...machine, python: resolve(machine.python as string) } : machine;
    this.provenance = new Provenance(folder, (warning) => this.note(warning));
  }

  /** Does the work, saves what it finds where the context says, and stops the workers whatever happens. */
  static async open<Findings extends object>(
    context: RunContext,
    work: (session: Session) => Promise<Findings>,
    folder = ".",
  ): Promise<Findings & Result> {
    context.signal?.throwIfAborted();
    const session = new Session(context, folder);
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
      session.out?.close();
    }
  }

  /** Every worker must reproduce this before it does a job, and so must a later run in the same output folder. */
  addProbe(probe: Probe): void {
    this.provenance.probes.push(probe);
  }

  /** Registers a check for the end of the run, for things that a probe cannot cover, such as a server. */
  checkAtEnd(name: string, hasDrifted: EndCheck["hasDrifted"]): void {
    this.endChecks.push({ name, hasDrifted });
  }

  /** Adds to a plan the files, probes and packages that user code has revealed so far. */
  complete(plan: Plan): Plan {
    return this.provenance.complete(plan);
  }

  /** The files that users' code has read so far, beside these. */
  filesBeside(files: Plan["files"]): string[] {
    return Object.keys(this.provenance.filesOf(files)).filter((name) => !Object.hasOwn(files, name));
  }

  /** Declares that the plan determines the episodes, so that a result with other episodes is never overwritten. */
  expectSameEpisodes(): void {
    this.isRepeatable = true;
  }

  /**
   * Marks the jobs whose outputs differed under earlier timing rules. They are played again, and not read from the
   * journal.
   */
  correct(isAffected: (json: string) => boolean): void {
    this.corrections.push(isAffected);
  }

  /** Marks every stored job as outdated. The stored probes are then ignored too. */
  correctAll(): void {
    this.isAllCorrected = true;
    this.correct(() => true);
  }

  /** From here on `run` does one job at a time, as for a server whose state all connections may share. */
  runOneAtATime(): void {
    this.isSerial = true;
  }

  /** States the plan once the input has been checked, and claims the output folder. Jobs are kept on disk from here on. */
  async begin(plan: Plan): Promise<Plan> {
    this.named = plan.files;
    this.plan = this.complete(this.isStoredWork ? { ...plan, options: storedOptions(plan.options) } : plan);
    const { out, queue, onNotice } = this.context;
    if (out !== undefined) {
      const corrected = this.isAllCorrected ? "all" : this.corrections.length > 0 && "some";
      this.out = await openOutFolder(out, this.plan, this.folder, corrected);
      this.provenance.add({ files: Object.entries(this.out.files), packages: [] });
      this.note(...this.out.warnings);
    }
    if (queue === undefined) return this.plan;
    await this.runner?.close();
    const { createQueueRunner } = await import("./queue/runner.js");
    this.runner = await createQueueRunner(queue, plan, onNotice);
    return this.plan;
  }

  /** The jobs' outputs, in the order of their inputs. With an activity, progress is reported under that name. */
  async run<Input, Output>(
    kind: JobKind<Input, Output>,
    inputs: readonly NoInfer<Input>[],
    activity?: string,
  ): Promise<Output[]> {
    const outputs = new Array<Output>(inputs.length);
    const take = (output: Output, index: number): void => {
      outputs[index] = output;
    };
    await this.runEach(kind, inputs, take, activity);
    return outputs;
  }

  /**
   * Like `run`, for outputs that are too many to keep. Each is passed to the callback on arrival, with its input's
   * index.
   */
  async runEach<Input, Output>(
    kind: JobKind<Input, Output>,
    inputs: readonly NoInfer<Input>[],
    take: (output: Output, index: number) => void,
    activity?: string,
  ): Promise<void> {
    let [next, done, isStopped] = [0, 0, false];
    const lane = async (): Promise<void> => {
      while (next < inputs.length && !isStopped && !this.hasFailed) {
        this.context.signal?.throwIfAborted();
        const index = next++;
        const input = inputs[index];
        const recalled = this.recall(kind, input);
        const output = recalled === undefined ? await this.runAfresh(kind, input) : recalled;
        // After a failed write the journal may end in half a line, which nothing may follow.
        if (recalled === undefined && !this.hasFailed) this.out?.journal.record(jobOf(kind, input), output);
        take(output, index);
        if (activity) this.context.onProgress?.({ activity, done: ++done, total: inputs.length });
      }
    };
    const stopLanes = (error: unknown): never => {
      isStopped = true;
      // A job that is refused leaves the journal whole, so a caller may go on without it.
      this.hasFailed ||= !(error instanceof Refusal);
      throw error;
    };
    // Twice what the workers can take, so that none idles while this thread is busy.
    const lanes = this.isSerial ? 1 : 2 * this.workers().capacity;
    await Promise.all(Array.from({ length: lanes }, () => lane().catch(stopLanes)));
  }

  /** A job's output from an interrupted attempt at this run, if there is one. */
  recall<Input, Output>(kind: JobKind<Input, Output>, input: NoInfer<Input>): Output | undefined {
    return this.out?.journal.recall(jobOf(kind, input), (json) =>
      this.corrections.some((test) => test(json)),
    ) as Output | undefined;
  }

  /** Runs one job, without reading or writing the journal. */
  runAfresh<Input, Output>(kind: JobKind<Input, Output>, input: NoInfer<Input>): Promise<Output> {
    return this.send(jobOf(kind, input)) as Promise<Output>;
  }

  private async send(job: Job): Promise<unknown> {
    const reply = await this.workers().run(job, this.provenance.probes);
    this.hasPlayed = this.plan !== undefined;
    // Checked first, since a changed file explains more than the failure that it caused.
    const added = reply.reads && this.provenance.add(reply.reads, reply.worker);
    if (added && !this.hasFailed) this.out?.journal.recordRead(added);
    if ("refusal" in reply) throw new Refusal(reply.refusal, reply.where, reply.code);
    return reply.output;
  }

  /** Frees the memory of this machine's workers, unless the last probes need them. Later jobs start new ones. */
  async releaseWorkers(): Promise<void> {
    if (this.context.queue !== undefined || this.provenance.probes.length > 0) return;
    await this.runner?.close();
    this.runner = undefined;
  }

  /** Does long work on this thread, such as reading a table or resampling, so that Ctrl-C still stops it. */
  compute<Value>(work: () => Value): Promise<Value> {
    return interruptible(work, this.context.signal);
  }

  /** Adds to the result's warnings. */
  note(...notes: readonly string[]): void {
    this.notes.push(...notes);
  }

  /** Adds warnings that come after all others. */
  noteLast(...notes: readonly string[]): void {
    this.lastNotes.push(...notes);
  }

  /** Adds a file to the output folder, if there is one. It is written with the result. */
  attach(name: string, content: string | Uint8Array): void {
    this.files[name] = content;
  }

  private workers(): JobRunner {
    const { threads, machine, folder } = this;
    if (this.context.isInline) this.runner ??= createInlineRunner(machine);
    this.runner ??=
      resolve(folder) === resolve(".")
        ? createPool(threads, machine)
        : createPoolInFolder(threads, machine, folder);
    return this.runner;
  }

  /** Plays each probe once more, on a worker that has now been through the run. A check that fails must not lose the run. */
  private async driftWarnings(): Promise<string[]> {
    const checks = [
      ...this.provenance.probes.map(({ name, job, hash }) => ({
        name,
        hasDrifted: async () => probeOf(name, job, await this.send(job)).hash !== hash,
      })),
      ...this.endChecks,
    ];
    const drifted: EndCheck[] = [];
    for (const check of checks) {
      try {
        if (await check.hasDrifted()) drifted.push(check);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        this.noteLast(`${check.name} could not be checked again at the end of the run: ${lastLineOf(error)}`);
      }
    }
    if (drifted.length === 0) return [];
    return [
      `${[...new Set(drifted.map(({ name }) => name))].join(" and ")} played the first seed differently at the end of the run than at its start, so ` +
        "the scene or a policy keeps state from one episode to the next, samples without a seed, or has loaded new " +
        "weights. The scores then depend on when each episode was played, and another run gives other figures.",
    ];
  }

  private async finish<Findings extends object>(findings: Findings): Promise<Findings & Result> {
    if (!this.plan) throw new Error("A session must begin with a plan.");
    const drift = this.hasPlayed ? await this.driftWarnings() : [];
    const { warnings: own = [] }: Pick<Result, "warnings"> = findings;
    const warnings = [...new Set([...this.notes, ...drift, ...own, ...this.lastNotes])];
    const plan = { ...this.plan, files: this.provenance.filesOf(this.named) };
    const result: Findings & Result = { version: RESULT_VERSION, ...findings, warnings, plan };
    this.context.onFiles?.(this.files);
    if (!this.out) return result;
    // Frees the workers' memory before the files are formatted.
    await this.runner?.close();
    const { rows } = result;
    if (rows) {
      const episodes = await this.compute(() => formatEpisodes(rows));
      if (this.isRepeatable && drift.length === 0) this.out.expectSame(episodes);
      this.attach(EPISODES_FILE, episodes);
    }
    const report = await this.context.report?.(result);
    await flushSignals(this.context.signal);
    this.out.finish({ ...this.files, ...report }, formatResult(result));
    return result;
  }
}
