// When requests go out and come back. Each class is a cursor over the requests whose answers are used.

export interface RequestCursor {
  readonly sentAt: number;
  readonly answeredAt: number;
  next(): void;
}

/** The first tick on which a client wants to send again, after a request that ended at `endedAt`. */
export type DueAt = (sentAt: number, endedAt: number, hasFailed: boolean) => number;

function roundedUp(tick: number, periodTicks: number): number {
  return periodTicks * Math.ceil(tick / periodTicks);
}

/** Each request goes out when the one before has ended. */
export class SerialRequests implements RequestCursor {
  sentAt = 0;
  answeredAt = 0;

  constructor(private readonly nextGap: () => number) {}

  next(): void {
    let gap = this.nextGap();
    for (this.sentAt = this.answeredAt; gap < 0; gap = this.nextGap()) this.sentAt -= gap;
    this.answeredAt = this.sentAt + gap;
  }
}

/** Each request goes out at the first start of a period on which it is due, and which the host does not skip. */
export class PacedRequests implements RequestCursor {
  sentAt = 0;
  answeredAt = 0;
  private due = 0;

  constructor(
    private readonly nextGap: () => number,
    private readonly dueAt: DueAt,
    private readonly periodTicks: number,
    private readonly skipsTicks: boolean,
  ) {}

  next(): void {
    for (let gap = -1; gap < 0; ) {
      this.sentAt = this.skipsTicks ? this.answeredAt : roundedUp(this.due, this.periodTicks);
      while (this.sentAt < this.due || this.sentAt % this.periodTicks !== 0) this.sentAt += this.nextGap();
      gap = this.nextGap();
      this.answeredAt = this.sentAt + Math.abs(gap);
      this.due = this.dueAt(this.sentAt, this.answeredAt, gap < 0);
    }
  }
}

/** A request goes out in every period with a free slot. They end in order, as over one connection. */
export class OrderedRequests implements RequestCursor {
  sentAt = -1;
  answeredAt = 0;
  /** When each of the latest requests ended, as a ring. */
  private readonly endedAt: Float64Array;
  private requests = 0;

  constructor(
    private readonly nextGap: () => number,
    inflight: number,
    private readonly periodTicks: number,
  ) {
    this.endedAt = new Float64Array(inflight);
  }

  next(): void {
    for (let gap = -1; gap < 0; ) {
      const slot = this.requests++ % this.endedAt.length;
      this.sentAt = roundedUp(Math.max(this.sentAt + 1, this.endedAt[slot]), this.periodTicks);
      gap = this.nextGap();
      this.answeredAt = Math.max(this.answeredAt, this.sentAt + Math.abs(gap));
      this.endedAt[slot] = this.answeredAt;
    }
  }
}

/** Several requests in flight on independent replicas. An answer is dropped if a newer one has arrived first. */
export class OvertakingRequests implements RequestCursor {
  sentAt = -1;
  answeredAt = 0;
  /** When each slot's request was sent, or −1 if that request fails. */
  private readonly slotSentAt: Float64Array;
  private readonly slotEndedAt: Float64Array;
  private tick = 0;

  constructor(
    private readonly nextGap: () => number,
    inflight: number,
    private readonly periodTicks: number,
  ) {
    this.slotSentAt = new Float64Array(inflight).fill(-1);
    this.slotEndedAt = new Float64Array(inflight);
  }

  next(): void {
    const { slotSentAt, slotEndedAt } = this;
    const lastUsed = this.sentAt;
    while (this.sentAt === lastUsed) {
      // Use the newest answer that has arrived, and find the slot that becomes free first.
      let free = 0;
      for (let slot = 0; slot < slotSentAt.length; slot++) {
        if (slotEndedAt[slot] < slotEndedAt[free]) free = slot;
        if (slotEndedAt[slot] === this.tick && slotSentAt[slot] > this.sentAt) {
          this.sentAt = slotSentAt[slot];
          this.answeredAt = this.tick;
        }
      }
      if (slotEndedAt[free] > this.tick) {
        this.tick = slotEndedAt[free];
        continue;
      }
      if (this.tick % this.periodTicks === 0) {
        const gap = this.nextGap();
        slotSentAt[free] = gap < 0 ? -1 : this.tick;
        slotEndedAt[free] = this.tick + Math.abs(gap);
      }
      this.tick++;
    }
  }
}
