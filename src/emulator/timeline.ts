import { InputError } from "../io/input-error.js";
import { type ClientSettings, isPaced } from "./client.js";
import type { GapSource } from "./gaps.js";

/**
 * When each decision of an episode observes and takes effect, in ticks from the first observation. It is a cursor:
 * `next` moves to the first decision and then on, without end. `observedAt` never falls and `inForceAt` rises.
 */
export interface Timeline {
  readonly observedAt: number;
  /** When its request goes out, and when the answer is back. */
  readonly sentAt: number;
  readonly arrivesAt: number;
  /** The decision drives the step that produces this tick's state, and later ones until a newer one takes over. */
  readonly inForceAt: number;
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
  /** How many ticks old an observation is when its request goes out. The default is 0. */
  readonly observationDelay?: number;
  /** Set where the gaps are a host's skips, which stay on their ticks whenever requests go out. */
  readonly skipsTicks?: boolean;
}

/** What of a deployment bears on a timeline. */
export interface Pacing extends Pick<ClientSettings, "every" | "execute"> {
  /** The ideal of a perfect predictor: answers land when they would, but each sees what it would with no waiting. */
  readonly predict?: boolean;
}

/** A decision requested at tick t with gap g is in force from t + g + lag. */
export function createSchedule(
  { gaps, lag, inflight = 1, observationDelay = 0, skipsTicks = false }: Timing,
  { every, execute, predict = false }: Pacing = {},
): Schedule {
  const paces = isPaced({ every, execute });
  if (paces && inflight > 1)
    throw new InputError(
      `${every ? "every" : "execute"}= waits for each answer, so it does not go with a schedule's inflight=.`,
    );
  const dueAt = (sentAt: number, answeredAt: number): number =>
    execute === undefined ? Math.max(sentAt + (every ?? 0), answeredAt) : answeredAt + lag + execute - 1;
  return (seed) => {
    const requests = paces
      ? new PacedRequests(gaps(seed), dueAt, skipsTicks)
      : inflight === 1
        ? new SerialRequests(gaps(seed))
        : new OverlappingRequests(gaps(seed), inflight);
    return new RequestTimeline(requests, lag, observationDelay, predict);
  };
}

/** A cursor over the requests whose answers are used. */
interface Requests {
  readonly sentAt: number;
  readonly answeredAt: number;
  next(): void;
}

class RequestTimeline implements Timeline {
  observedAt = 0;
  sentAt = 0;
  arrivesAt = 0;
  inForceAt = 0;

  constructor(
    private readonly requests: Requests,
    private readonly lag: number,
    private readonly observationDelay: number,
    private readonly predicts: boolean,
  ) {}

  next(): void {
    this.requests.next();
    this.arrivesAt = this.requests.answeredAt;
    this.sentAt = this.predicts ? this.arrivesAt - 1 : this.requests.sentAt;
    this.observedAt = Math.max(0, this.sentAt - this.observationDelay);
    this.inForceAt = this.arrivesAt + this.lag;
  }
}

/** Each request goes out when the one before is answered. */
class SerialRequests implements Requests {
  sentAt = 0;
  answeredAt = 0;

  constructor(private readonly nextGap: () => number) {}

  next(): void {
    this.sentAt = this.answeredAt;
    this.answeredAt += this.nextGap();
  }
}

/** Each request goes out when it is due. One that is due on a skipped tick waits for the next that is observed. */
class PacedRequests implements Requests {
  sentAt = 0;
  answeredAt = 0;

  constructor(
    private readonly nextGap: () => number,
    private readonly dueAt: (sentAt: number, answeredAt: number) => number,
    private readonly skipsTicks: boolean,
  ) {}

  next(): void {
    const due = this.answeredAt === 0 ? 0 : this.dueAt(this.sentAt, this.answeredAt);
    this.sentAt = this.skipsTicks ? this.answeredAt : due;
    while (this.sentAt < due) this.sentAt += this.nextGap();
    this.answeredAt = this.sentAt + this.nextGap();
  }
}

/** A request goes out on every tick with a free slot. An answer is dropped unless it beats every newer one. */
class OverlappingRequests implements Requests {
  sentAt = -1;
  answeredAt = 0;
  private readonly slotSentAt: Float64Array;
  private readonly slotAnsweredAt: Float64Array;
  private tick = 0;

  constructor(
    private readonly nextGap: () => number,
    inflight: number,
  ) {
    this.slotSentAt = new Float64Array(inflight).fill(-1);
    this.slotAnsweredAt = new Float64Array(inflight);
  }

  next(): void {
    const { slotSentAt, slotAnsweredAt } = this;
    const lastUsed = this.sentAt;
    while (this.sentAt === lastUsed) {
      // use the newest answer that has arrived, and find the slot that is free first
      let free = 0;
      for (let slot = 0; slot < slotSentAt.length; slot++) {
        if (slotAnsweredAt[slot] < slotAnsweredAt[free]) free = slot;
        if (slotAnsweredAt[slot] === this.tick && slotSentAt[slot] > this.sentAt) {
          this.sentAt = slotSentAt[slot];
          this.answeredAt = this.tick;
        }
      }
      if (slotAnsweredAt[free] > this.tick) {
        this.tick = slotAnsweredAt[free];
      } else {
        slotSentAt[free] = this.tick;
        slotAnsweredAt[free] = this.tick + this.nextGap();
        this.tick++;
      }
    }
  }
}
