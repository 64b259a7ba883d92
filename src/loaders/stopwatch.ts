/** The time that a policy has spent on its answers, without tickgap's own. Only `time` reads it. */
export class Stopwatch {
  totalMs = 0;

  async over<Value>(work: () => Value): Promise<Awaited<Value>> {
    const startedAt = performance.now();
    const value = await work();
    this.totalMs += performance.now() - startedAt;
    return value;
  }
}
