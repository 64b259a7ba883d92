import { setTimeout as sleep } from "node:timers/promises";

/** A timer is often this late on a host that is well. */
const TIMER_SLACK_MS = 10;

/**
 * Spaces calls on the wall clock as a control loop does. Back-to-back calls would meet a host's freezes far less often
 * than a deployment, and would never let the hardware go to sleep.
 */
export class Pace {
  /** The times by which this host woke more than a period late. */
  readonly oversleptMs: number[] = [];
  private readonly startedMs = performance.now();
  /** The latest call: when it was due, counted in periods of the wall clock, and which tick it observed. */
  private latest?: { readonly period: number; readonly tick: number };

  constructor(
    private readonly periodMs: number,
    private readonly periodTicks: number,
    private readonly limitMs: number,
  ) {}

  get elapsedMs(): number {
    return performance.now() - this.startedMs;
  }

  /** Waits for the next period that leaves room for the ticks since the last call. False if that is past the limit. */
  async waitFor(tick: number): Promise<boolean> {
    const { latest, periodMs } = this;
    const earliest = latest ? latest.period + Math.max(1, (tick - latest.tick) / this.periodTicks) : 0;
    const period = Math.max(earliest, latest ? Math.ceil(this.elapsedMs / periodMs) : 0);
    if (latest && period * periodMs > this.limitMs) return false;
    this.latest = { period, tick };
    if (!latest) return true;
    await sleep(Math.max(0, period * periodMs - this.elapsedMs));
    const lateMs = this.elapsedMs - period * periodMs;
    if (lateMs > Math.max(periodMs, TIMER_SLACK_MS)) this.oversleptMs.push(lateMs);
    return true;
  }
}
