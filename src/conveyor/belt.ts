import { gapTicks } from "../emulator/gaps.js";
import type { Counts } from "../engine/metric.js";
import type { Disposal } from "./disposal.js";
import { deadlineMs, intervalMs, type Line } from "./line.js";
import type { Part } from "./parts.js";
import { ServerQueue } from "./server-queue.js";
import { Tally } from "./tally.js";

/** Times that differ by less than this are equal but for rounding. */
export const ROUNDING_MS = 1e-6;

/** A line, and how it is run. */
export interface Operation {
  readonly line: Line;
  /** Whether the belt runs on while a policy thinks, or waits for each answer. */
  readonly belt: "running" | "waiting";
  /** How many requests can be served at once. Without a number, none waits for another. */
  readonly servers?: number;
  /** In one episode. */
  readonly parts: number;
}

/**
 * One episode of a line under one series of latencies. It takes the parts in order and works out each one's times
 * directly, so its memory is constant and its work does not depend on the tick.
 */
export class Belt {
  private readonly tally = new Tally();
  private readonly line: Line;
  private readonly intervalMs: number;
  private readonly deadlineMs: number;
  private readonly waits: boolean;
  private readonly queue?: ServerQueue;
  /** How long the belt has stood still, in all and before the latest picture. */
  private stoodMs = 0;
  private stoodBeforePictureMs = 0;
  /** Stops that come after the latest picture: how far the belt had run, and `stoodMs` once it ran again. */
  private readonly recentStops: { readonly ranMs: number; readonly stoodMs: number }[] = [];
  private bufferEmptyAtMs = 0;
  private endMs = 0;

  constructor(
    { line, belt, servers }: Operation,
    private readonly nextLatencyMs: () => number,
  ) {
    this.line = line;
    this.intervalMs = intervalMs(line);
    this.deadlineMs = deadlineMs(line);
    this.waits = belt === "waiting";
    if (servers !== undefined) this.queue = new ServerQueue(servers);
  }

  /** Takes the next part from the camera to the diverter, where it passes unless the answer came in time. */
  carry(part: Part, answer: Disposal): void {
    const onTime = this.waits ? this.wait() : this.run();
    const disposal = onTime ? answer : "pass";
    if (!onTime) this.tally.late++;
    if (disposal === "pass" && this.line.buffer) this.pack(this.line.buffer);
    this.tally.record(part, disposal);
  }

  counts(): Counts {
    return { ...this.tally.counts(this.line.costs), durationMs: this.endMs };
  }

  /** The next part enters only once this one is gone. An instant answer's one tick is part of the journey. */
  private wait(): boolean {
    const { tickMs } = this.line;
    const journeyMs = Math.max(this.deadlineMs, this.intervalMs);
    this.endMs += journeyMs + (gapTicks(this.nextLatencyMs(), tickMs) - 1) * tickMs;
    return true;
  }

  private run(): boolean {
    const { tickMs } = this.line;
    const ranMs = this.tally.parts * this.intervalMs;
    while (this.recentStops.length > 0 && this.recentStops[0].ranMs <= ranMs + ROUNDING_MS) {
      this.stoodBeforePictureMs = this.recentStops[0].stoodMs;
      this.recentStops.shift();
    }
    const latencyMs = this.nextLatencyMs();
    const queuedMs = this.queue?.enter(ranMs + this.stoodBeforePictureMs, latencyMs) ?? 0;
    // A stop while the part is on its way gives its answer that much longer.
    const allowedMs = this.deadlineMs + (this.stoodMs - this.stoodBeforePictureMs);
    this.endMs = ranMs + this.deadlineMs + this.stoodMs;
    return gapTicks(queuedMs + latencyMs, tickMs) * tickMs < allowedMs - ROUNDING_MS;
  }

  /** A part that finds the buffer full stops the line until half of the buffer is packed. */
  private pack({ capacity, partsPerMinute }: NonNullable<Line["buffer"]>): void {
    const packingMs = 60_000 / partsPerMinute;
    const backlogMs = this.bufferEmptyAtMs - this.endMs;
    if (backlogMs > (capacity - 1) * packingMs + ROUNDING_MS) {
      const stopMs = backlogMs - Math.floor(capacity / 2) * packingMs;
      const ranMs = this.endMs - this.stoodMs;
      this.tally.lineStops++;
      this.stoodMs += stopMs;
      this.endMs += stopMs;
      if (!this.waits) this.recentStops.push({ ranMs, stoodMs: this.stoodMs });
    }
    this.bufferEmptyAtMs = Math.max(this.bufferEmptyAtMs, this.endMs) + packingMs;
  }
}
