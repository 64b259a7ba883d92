import { InputError } from "../io/input-error.js";
import type { Session } from "../run/session.js";
import { slowed } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { NO_WAITING } from "../stats/rows.js";
import { timelinesOf } from "./play-trials.js";
import type { Suite } from "./suite.js";

export interface SlowTimeline {
  readonly spec: ScheduleSpec;
  /**
   * Whether this version has any delay. `never` need not be played, and `forever`, where all requests time out, cannot
   * be.
   */
  readonly waits: "never" | "sometimes" | "forever";
}

/** Returns the pessimistic version of a latency log. Other schedules are not samples, and have none. */
export async function slowTimelineOf(
  session: Session,
  suite: Suite,
  given: ScheduleSpec,
): Promise<SlowTimeline | undefined> {
  const spec = slowed(given);
  if (!spec) return undefined;
  try {
    const timelines = await Promise.all(suite.map((task) => timelinesOf(session, task, [spec])));
    return {
      spec,
      waits: timelines.every((names) => names.get(spec.text) === NO_WAITING) ? "never" : "sometimes",
    };
  } catch (error) {
    if (error instanceof InputError) return { spec, waits: "forever" };
    throw error;
  }
}
