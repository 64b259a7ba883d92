import { InputError } from "../io/input-error.js";
import { type ClientSettings, isPaced } from "./client.js";
import type { GapSource } from "./gaps.js";
import {
  type DueAt,
  OrderedRequests,
  OvertakingRequests,
  PacedRequests,
  type RequestCursor,
  SerialRequests,
} from "./requests.js";

/**
 * When each decision of an episode observes and takes effect, in ticks from the first observation. It is a cursor:
 * `next` moves to the first decision and then on, without end. None of its ticks ever falls. Of decisions that
 * are in force from the same tick, the last is played.
 */
export interface Timeline {
  /** How many ticks each action is meant to last. */
  readonly periodTicks: number;
  readonly observedAt: number;
  /** When its request goes out, and when the answer is back. */
  readonly sentAt: number;
  readonly arrivesAt: number;
  /** The decision drives the step that produces this tick's state, and later ones until a newer one takes over. */
  readonly inForceAt: number;
  /** With a forecaster: the tick whose state the policy is asked about. */
  readonly forecastAt?: number;
  next(): void;
}

/** Gives each seed its timeline. It never sees a policy, so every policy meets the same one. */
export type Schedule = (seed: number) => Timeline;

export interface Timing {
  readonly gaps: GapSource;
  /** Ticks from an answer's arrival to its effect. */
  readonly lag: number;
  /** How many requests may be pending at once. The default is 1. */
  readonly inflight?: number;
  /** Set where an answer may come back before an earlier one. */
  readonly overtakes?: boolean;
  /** Requests go out only on multiples of this. The default is 1. */
  readonly periodTicks?: number;
  /** How many ticks old an observation is when its request goes out. The default is 0. */
  readonly observationDelay?: number;
  /** True if the gaps are ticks that the host skips, which do not move when requests are sent at other times. */
  readonly skipsTicks?: boolean;
}

/** The client settings that change a timeline. */
export interface Pacing extends Pick<ClientSettings, "every" | "execute"> {
  /**
   * Simulates a perfect predictor: answers take effect as late as usual, but see the state that a zero-latency answer
   * would.
   */
  readonly predict?: boolean;
  /** For a forecaster: how many ticks past its observation it looks. An earlier answer waits for that tick. */
  readonly forecastTicks?: number;
}

/** A decision requested at tick t with gap g is in force from t + g + lag. */
export function createSchedule(
  timing: Timing,
  { every, execute, predict = false, forecastTicks }: Pacing = {},
): Schedule {
  const { gaps, lag, inflight = 1, observationDelay = 0, periodTicks = 1, skipsTicks = false } = timing;
  const paces = isPaced({ every, execute });
  if (paces && inflight > 1)
    throw new InputError(
      `${every ? "every" : "execute"}= waits for each answer, so it does not go with a schedule's inflight=.`,
    );
  if (forecastTicks !== undefined && inflight > 1)
    throw new InputError(
      "forecast= must know every action that is due, so it does not go with a schedule's inflight=.",
    );
  const dueAt: DueAt = (sentAt, endedAt, hasFailed) =>
    execute === undefined || hasFailed
      ? Math.max(sentAt + (every ?? 0) * periodTicks, endedAt)
      : endedAt + lag + execute * periodTicks - 1;
  const requestsOf = (nextGap: () => number): RequestCursor => {
    if (inflight > 1)
      return new (timing.overtakes ? OvertakingRequests : OrderedRequests)(nextGap, inflight, periodTicks);
    return paces || periodTicks > 1
      ? new PacedRequests(nextGap, dueAt, periodTicks, skipsTicks)
      : new SerialRequests(nextGap);
  };
  return (seed) =>
    new RequestTimeline(requestsOf(gaps(seed)), periodTicks, lag, observationDelay, predict, forecastTicks);
}

class RequestTimeline implements Timeline {
  observedAt = 0;
  sentAt = 0;
  arrivesAt = 0;
  inForceAt = 0;
  forecastAt: number | undefined;

  constructor(
    private readonly requests: RequestCursor,
    readonly periodTicks: number,
    private readonly lag: number,
    private readonly observationDelay: number,
    private readonly predicts: boolean,
    private readonly forecastTicks: number | undefined,
  ) {}

  next(): void {
    this.requests.next();
    this.arrivesAt = this.requests.answeredAt;
    this.sentAt = this.predicts ? this.arrivesAt - 1 : this.requests.sentAt;
    this.observedAt = Math.max(0, this.sentAt - this.observationDelay);
    this.inForceAt = this.arrivesAt + this.lag;
    if (this.forecastTicks === undefined) return;
    this.forecastAt = Math.max(this.observedAt, this.sentAt - this.observationDelay + this.forecastTicks);
    this.inForceAt = Math.max(this.inForceAt, this.forecastAt + 1);
  }
}
