import type { MarkovHost } from "../../emulator/markov-host.js";
import { InputError } from "../../io/input-error.js";
import { DEFAULT_SCHEDULE, markovHostOf, parseSchedule } from "../../schedules/schedules.js";
import { TEACHER } from "../../stats/rows.js";
import type { Onset } from "../../theory/process.js";
import { checkPropositions, type Propositions } from "../../theory/propositions.js";
import type { Table, World } from "../../theory/world.js";

export interface WorldCheck {
  /** The name of one of the world's policies. The default is `teacher`. */
  readonly teacher?: string;
  /** The default is the world's first other policy. */
  readonly policy?: string;
  /** The skip process, as a schedule such as `bursty:8%` or as a Markov chain. The default is `iid:8%`. */
  readonly host?: string | MarkovHost;
  /** Skip processes that the teacher might have run on instead. */
  readonly mismatch?: readonly (string | MarkovHost)[];
  /** When a decision takes effect. The default is the emulator's timing, with the world's lag. */
  readonly onset?: Onset;
}

/** Computes both sides of Propositions 1 and 2 for one policy of a finite world, at once and on this thread. */
export function checkWorld(world: World, check: WorldCheck = {}): Propositions {
  const names = [...world.policies.keys()];
  const { teacher = TEACHER, host = DEFAULT_SCHEDULE, mismatch = [], onset = { lag: world.lag } } = check;
  const { policy = names.find((name) => name !== teacher) ?? teacher } = check;
  const tableOf = (name: string): Table => {
    const found = world.policies.get(name);
    if (found) return found;
    throw new InputError(`The world has no policy "${name}". It has ${names.join(", ") || "none"}.`);
  };
  const chainOf = (each: string | MarkovHost): MarkovHost =>
    typeof each === "string" ? markovHostOf(parseSchedule(each), world) : each;
  return checkPropositions({
    world,
    onset,
    teacher: tableOf(teacher),
    policy: tableOf(policy),
    host: chainOf(host),
    otherHosts: mismatch.map(chainOf),
  });
}
