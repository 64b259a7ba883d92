import { type ErrorCode, InputError, type Where } from "../io/input-error.js";
import type { Reads } from "../io/reads.js";
import type { Machine } from "../loaders/machine.js";

/** A piece of work in JSON. */
export interface Job {
  /** Journals know finished jobs by this and their input, so a new name needs a line in `asStoredJob`. */
  readonly kind: string;
  /** The file in `dist/` that exports its kind. */
  readonly module: string;
  readonly input: unknown;
}

/** What a worker does with one kind of job. Input and output are JSON. */
export interface JobKind<Input = never, Output = unknown> extends Omit<Job, "input"> {
  run(input: Input, machine: Machine): Output | Promise<Output>;
}

export type InputOf<Kind> = Kind extends JobKind<infer Input, unknown> ? Input : never;
export type OutputOf<Kind> = Kind extends JobKind<never, infer Output> ? Output : never;

/** `url` is the `import.meta.url` of the file that exports the result, which is how a worker finds it. */
export function defineJob<Input, Output>(
  kind: string,
  url: string,
  run: (input: Input, machine: Machine) => Output | Promise<Output>,
): JobKind<Input, Output> {
  return { kind, module: url.slice(new URL("..", import.meta.url).href.length), run };
}

export function jobOf<Input>({ kind, module }: JobKind<Input>, input: Input): Job {
  return { kind, module, input };
}

/** A job whose output the run already knows, and which each worker must reproduce before it does any other. */
export interface Probe {
  /** The policy that plays, as the user named it. */
  readonly name: string;
  readonly job: Job;
  /** The SHA-256 of the job's expected output. */
  readonly hash: string;
}

/** An error loses its class on the way between threads or machines, so bad input travels as a value. */
export type JobReply = (
  | { readonly output: unknown }
  | { readonly refusal: string; readonly where?: Where; readonly code?: ErrorCode }
) & {
  /** The files that user code has read and that have not been reported yet. */
  readonly reads?: Reads;
  /** Names the machine, if the job went through a queue. */
  readonly worker?: string;
};

/** Something that gets jobs done: this machine's threads, or a queue. */
export interface JobRunner {
  /** How many jobs can run at once. */
  readonly capacity: number;
  run(job: Job, probes: readonly Probe[]): Promise<JobReply>;
  /** Stops at once, and abandons unfinished jobs. */
  close(): Promise<void>;
}

/** A job may come from a shared queue, so it may name only tickgap's own job modules. */
const JOB_MODULE = /^([a-z]+\/)+[a-z-]*jobs?\.js$/;

/** Does a job on this thread. */
export async function runJob({ kind, module, input }: Job, machine: Machine): Promise<JobReply> {
  const exported: Partial<JobKind<unknown>>[] = JOB_MODULE.test(module)
    ? Object.values(await import(`../${module}`))
    : [];
  const run = exported.find((each) => each.kind === kind)?.run;
  if (!run) return { refusal: `Unknown kind of job: ${kind}.` };
  try {
    return { output: await run(input, machine) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.what, where: error.where, code: error.code };
    throw error;
  }
}
