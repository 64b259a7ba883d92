// Hindsight: beside each decision, what the teacher would do in the state where that decision lands.
import { chunk, type Decision, goingOn, type Policy, type PolicyTiming } from "../engine/policy.js";
import type { Schedule, Timeline } from "./timeline.js";

/** One decision. Its observation and timing are valid only during the call that it is given to. */
export interface Decided {
  readonly observation: unknown;
  readonly timing: PolicyTiming;
  readonly decision: Decision<unknown>;
  /** The teacher's answer to the same observation. */
  readonly taught: Decision<unknown>;
  /** The tick of the state from which the decision drives a step. */
  readonly landsAt: number;
}

/** Receives the teacher's answer where a decision takes effect. It is not called if the episode ends first. */
export type AtLanding = (taught: Decision<unknown>) => void;

/** A timeline that also stops at each state where a decision lands. */
class LandingTimeline implements Timeline {
  observedAt = 0;
  sentAt = 0;
  arrivesAt = 0;
  inForceAt = 0;
  isLanding = false;
  readonly periodTicks: number;
  private readonly landings: number[] = [];

  constructor(private readonly decisions: Timeline) {
    this.periodTicks = decisions.periodTicks;
  }

  next(): void {
    const { decisions, landings } = this;
    if (!this.isLanding) decisions.next();
    this.isLanding = landings[0] <= decisions.observedAt;
    this.observedAt = this.isLanding ? (landings.shift() as number) : decisions.observedAt;
    if (this.isLanding) return;
    this.sentAt = decisions.sentAt;
    this.arrivesAt = decisions.arrivesAt;
    this.inForceAt = decisions.inForceAt;
    landings.push(decisions.inForceAt - 1);
  }
}

/**
 * A policy and a schedule that, played together, give the episodes of the learner on the schedule, or without one
 * the teacher's. The teacher is asked once in each state that is observed or landed in, as if the world waited for it.
 */
export function inHindsight(
  schedule: Schedule,
  players: { readonly teacher: Policy; readonly learner?: Policy; readonly idle: unknown },
  onDecision: (decided: Decided) => AtLanding,
): { policy: Policy; schedule: Schedule } {
  const noNewAnswer = goingOn(chunk([players.idle]));
  let timeline: LandingTimeline;
  return {
    schedule: (seed) => (timeline = new LandingTimeline(schedule(seed))),
    policy: {
      start(seed) {
        const [teacher, learner] = [players.teacher.start(seed), players.learner?.start(seed)];
        const waiting: AtLanding[] = [];
        let [taught, taughtAt]: [Decision<unknown>, number] = [undefined, -1];
        const observe = (observation: unknown, tick: number): void => {
          for (const player of [teacher, learner]) player?.observe?.(observation, tick);
        };
        return {
          get observe() {
            return (teacher.observe ?? learner?.observe) && observe;
          },
          async decide(observation, tick, given) {
            const timing = given as PolicyTiming;
            if (tick !== taughtAt) {
              const instant = { tick, delay: tick > 0 ? 1 : undefined, action: timing.action, pending: [] };
              [taught, taughtAt] = [await teacher.decide(observation, tick, instant), tick];
            }
            if (timeline.isLanding) {
              waiting.shift()?.(taught);
              return noNewAnswer;
            }
            const decision = learner ? await learner.decide(observation, tick, timing) : taught;
            waiting.push(
              onDecision({ observation, timing, decision, taught, landsAt: timeline.inForceAt - 1 }),
            );
            return decision;
          },
        };
      },
    },
  };
}
