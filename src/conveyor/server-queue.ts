/** Servers that take requests in order of arrival, and finish each one even when it is no longer of use. */
export class ServerQueue {
  /** When each server is free, as a binary heap with the earliest first. */
  private readonly freeAtMs: Float64Array;

  constructor(servers: number) {
    this.freeAtMs = new Float64Array(servers);
  }

  /** Books the first free server for `serviceMs`, and returns how long the request waits for it. */
  enter(nowMs: number, serviceMs: number): number {
    const heap = this.freeAtMs;
    const startMs = Math.max(nowMs, heap[0]);
    const doneMs = startMs + serviceMs;
    let slot = 0;
    for (let child = 1; child < heap.length; child = 2 * slot + 1) {
      if (child + 1 < heap.length && heap[child + 1] < heap[child]) child++;
      if (heap[child] >= doneMs) break;
      heap[slot] = heap[child];
      slot = child;
    }
    heap[slot] = doneMs;
    return startMs - nowMs;
  }
}
