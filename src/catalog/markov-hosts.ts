import { InputError } from "../io/input-error.js";
import { parseShare } from "../io/quantities.js";
import { burstyHost, independentHost, type MarkovHost, periodicHost } from "../theory/markov-host.js";
import { parseScheduleSpec } from "./schedule-spec.js";
import { type Clock, meanRunTicks, resolveTiming } from "./schedules.js";

/** The Markov host that a schedule's spec stands for. `paused` is left out, since it is `none` with a lag of 0. */
export function resolveMarkovHost(text: string, clock: Clock): MarkovHost {
  const spec = parseScheduleSpec(text);
  if (["none", "iid", "bursty", "fixed"].includes(spec.kind)) {
    const { gaps, inflight = 1 } = resolveTiming(text, clock);
    if (spec.kind === "iid") return independentHost(parseShare(spec.value, spec.place));
    if (spec.kind === "bursty") return burstyHost(parseShare(spec.value, spec.place), meanRunTicks(spec));
    if (inflight === 1) return periodicHost(gaps(0)());
  }
  throw new InputError(
    `${spec.place} cannot be solved exactly. Use none, iid:8%, bursty:10%, or fixed:60ms with one request in flight. ` +
      "Paused play is none with --lag 0.",
  );
}
