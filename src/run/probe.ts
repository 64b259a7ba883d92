// Native code can load weights unseen. So each worker also plays one episode whose outcome the run already knows.

import { setImmediate } from "node:timers/promises";
import { sha256 } from "../io/files.js";
import { memoized } from "../io/memo.js";
import { takeReads } from "../io/reads.js";
import type { Machine } from "../loaders/machine.js";
import type { Job, JobReply, Probe } from "./job.js";
import { runJob } from "./job.js";

/** A policy that rarely samples can repeat twice by luck, but hardly this often. */
const PLAYS_TO_BE_SURE = 4;

/** The probes that this thread has already passed. */
const passed = memoized(() => new Set<string>());

export function probeOf(name: string, job: Job, output: unknown): Probe {
  return { name, job, hash: sha256(JSON.stringify(output)) };
}

/** Marks a probe as passed on the thread that produced it. */
export function passProbe({ name, hash }: Probe): void {
  passed().add(`${hash} ${name}`);
}

/** Plays each probe that is new to this thread. The reply is a refusal, or nothing if the thread may go on. */
async function checkProbes(probes: readonly Probe[], machine: Machine): Promise<JobReply | undefined> {
  for (const probe of probes) {
    const { name, job, hash } = probe;
    if (passed().has(`${hash} ${name}`)) continue;
    const found = new Set<string>();
    for (let play = 0; play < PLAYS_TO_BE_SURE && !found.has(hash) && found.size < 2; play++) {
      const reply = await runJob(job, machine);
      if ("refusal" in reply) return reply;
      found.add(probeOf(name, job, reply.output).hash);
    }
    // A stochastic policy proves nothing either way, and the check at the end of the run warns of it.
    if (!found.has(hash) && found.size === 1) {
      return {
        code: "inputs-changed",
        refusal:
          `${name} plays the first seed differently on one worker than when the run began, so the two have loaded ` +
          "different weights or scenes. Give every worker the same files, and change none during a run.",
      };
    }
    passProbe(probe);
  }
  return undefined;
}

/** Does a job on this thread, once the thread has passed the probes. */
export async function runProbed(job: Job, probes: readonly Probe[], machine: Machine): Promise<JobReply> {
  const reply = (await checkProbes(probes, machine)) ?? (await runJob(job, machine));
  // The module loader tells of imports by messages, which may still be waiting.
  await setImmediate();
  await setImmediate();
  return { ...reply, reads: takeReads() };
}
