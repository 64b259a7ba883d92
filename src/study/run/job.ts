import type { Host } from "../../catalog/host.js";
import { InputError } from "../../io/input-error.js";
import type { Reads } from "../../io/reads.js";

/** A piece of work in JSON. Its kind names the file in `jobs/` whose `run` does it. */
export interface Job {
  readonly kind: string;
  readonly input: unknown;
}

/** A job whose output the run already knows, and which each worker must reproduce before it does any other. */
export interface Probe {
  /** The policy that plays, as the user named it. */
  readonly name: string;
  readonly job: Job;
  /** Of the job's output. */
  readonly hash: string;
}

/** Ties a kind to its types, so that callers need not load the code that runs it. */
export interface JobKind<Kind extends string = string, Input = unknown, Output = unknown> {
  readonly kind: Kind;
  readonly input: Input;
  readonly output: Output;
}

/** An error loses its class on the way between threads or machines, so bad input travels as a value. */
export type JobReply = ({ readonly output: unknown } | { readonly refusal: string }) & {
  /** What users' code read, as far as the run has not been told. */
  readonly reads?: Reads;
  /** Names the machine, if the job went through a queue. */
  readonly worker?: string;
};

/** Something that gets jobs done: this machine's threads, or a queue. */
export interface Runner {
  /** How many jobs it can usefully be given at once. */
  readonly capacity: number;
  run(job: Job, probes: readonly Probe[]): Promise<JobReply>;
  /** Stops at once, and abandons unfinished jobs. */
  close(): Promise<void>;
}

/** Does a job on this thread. */
export async function runJob({ kind, input }: Job, host: Host): Promise<JobReply> {
  if (!/^[a-z-]+$/.test(kind)) return { refusal: `Unknown kind of job: ${kind}.` };
  const { run }: { run(input: unknown, host: Host): Promise<unknown> } = await import(`../jobs/${kind}.js`);
  try {
    return { output: await run(input, host) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    throw error;
  }
}
