function grown<List extends Float64Array | Uint8Array>(list: List, larger: List): List {
  larger.set(list);
  return larger;
}

/** Requests in the file's order, in flat arrays, since a log may have a hundred million. */
export class RequestList {
  count = 0;
  /** NaN for a request that failed with no time. */
  latenciesMs: Float64Array = new Float64Array(1024);
  failed: Uint8Array = new Uint8Array(1024);
  /** The line of each request that has no time, by its index. The first few thousand are enough for a message. */
  readonly lostLines = new Map<number, number>();
  private starts?: Float64Array;

  /** `start` is any number that sorts by the time of sending. Gives the request's index. */
  add(latencyMs: number, failed: boolean, line: number, start?: number): number {
    const index = this.count++;
    if (index === this.failed.length) {
      this.latenciesMs = grown(this.latenciesMs, new Float64Array(2 * index));
      this.failed = grown(this.failed, new Uint8Array(2 * index));
      this.starts &&= grown(this.starts, new Float64Array(2 * index));
    }
    if (start !== undefined) {
      this.starts ??= new Float64Array(this.failed.length);
      this.starts[index] = start;
    }
    this.extend(index, latencyMs, failed, line);
    return index;
  }

  /** Adds to a request's time, and sets how it ended. A failure that took no time was not timed. */
  extend(index: number, latencyMs: number, failed: boolean, line: number): void {
    const isLost = Number.isNaN(latencyMs) || (failed && latencyMs === 0);
    this.latenciesMs[index] += isLost ? Number.NaN : latencyMs;
    this.failed[index] = failed || isLost ? 1 : 0;
    if (isLost && this.lostLines.size < 10_000) this.lostLines.set(index, line);
  }

  /** Whether every request says when it was sent. */
  get isDated(): boolean {
    return this.starts !== undefined && !this.starts.some(Number.isNaN);
  }

  /** The indices by the time of sending, or undefined where that is the file's order. */
  order(): Uint32Array | undefined {
    const starts = this.isDated ? this.starts?.subarray(0, this.count) : undefined;
    if (!starts?.some((start, index) => index > 0 && start < starts[index - 1])) return undefined;
    return new Uint32Array(this.count)
      .map((_, index) => index)
      .sort((one, other) => starts[one] - starts[other] || one - other);
  }
}
