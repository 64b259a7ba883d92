import type { Counts } from "../engine/metric.js";
import type { Reason } from "./gate.js";
import type { SwitchEvent } from "./switch.js";
import type { Failure } from "./thinker.js";

const LOG_VERSION = 1;

/** What the switch did in one episode. They join the scene's counts. */
export interface SwitchCounts extends Counts {
  /** Requests at which a thought could have started. */
  gateChecks: number;
  /** Times the gate opened. The rule control makes a plan of each, and thinks nothing. */
  thoughts: number;
  failedThoughts: number;
  /** Requests answered by a plan or under advice, and those of them on which a plan differed from the actor. */
  guided: number;
  overridden: number;
}

/** Why the gate opened, why plans ended and why thoughts failed: how often each. */
export interface Causes {
  readonly reasons: Partial<Record<Reason, number>>;
  readonly planEnds: Record<string, number>;
  readonly failures: Partial<Record<Failure, number>>;
  /** Replies that were asked for again without reasoning. */
  fallbacks: number;
  /** Summed over the thoughts. */
  thinkingTicks?: number;
  firstError?: string;
  /** Set where the server took no pictures. */
  isBlind?: true;
  /** The first failure of the learned trigger's server. */
  judgeError?: string;
}

export function noCauses(): Causes {
  return { reasons: {}, planEnds: {}, failures: {}, fallbacks: 0 };
}

function bump(counts: Partial<Record<string, number>>, name: string, by = 1): void {
  counts[name] = (counts[name] ?? 0) + by;
}

export function mergeCauses(parts: readonly Causes[]): Causes {
  const all = noCauses();
  for (const part of parts) {
    for (const group of ["reasons", "planEnds", "failures"] as const)
      for (const [name, times] of Object.entries(part[group])) bump(all[group], name, times);
    all.fallbacks += part.fallbacks;
    if (part.thinkingTicks) all.thinkingTicks = (all.thinkingTicks ?? 0) + part.thinkingTicks;
    if (part.firstError) all.firstError ??= part.firstError;
    if (part.judgeError) all.judgeError ??= part.judgeError;
    if (part.isBlind) all.isBlind = true;
  }
  return all;
}

/** Counts one episode's events, and adds them to `causes` and, if there is one, to the decision log. */
export class Recorder {
  readonly counts: SwitchCounts = { gateChecks: 0, thoughts: 0, failedThoughts: 0, guided: 0, overridden: 0 };
  private lastLogged = "";

  constructor(
    private readonly seed: number,
    private readonly causes: Causes,
    private readonly log?: string[],
  ) {}

  readonly note = (event: SwitchEvent): void => {
    const { counts, causes } = this;
    if (event.kind === "request") {
      const { request, final, source, reasons } = event;
      if (reasons) counts.gateChecks++;
      if (reasons?.length) counts.thoughts++;
      if (source !== "actor") counts.guided++;
      if (final !== request.choice) counts.overridden++;
      for (const reason of reasons ?? []) bump(causes.reasons, reason);
      if (this.log) this.logRequest(event);
    } else if (event.kind === "thought") {
      const { reply, ...timing } = event;
      causes.thinkingTicks = (causes.thinkingTicks ?? 0) + event.arrivesAt - event.tick;
      if (reply.fallback) causes.fallbacks++;
      if (reply.isBlind) causes.isBlind = true;
      if (reply.failure) {
        counts.failedThoughts++;
        bump(causes.failures, reply.failure);
        causes.firstError ??= reply.error;
      }
      this.write({ ...timing, ...reply });
    } else if (event.kind === "judge-failed") {
      causes.judgeError ??= event.error;
    } else {
      bump(causes.planEnds, event.why);
      this.write(event);
    }
  };

  /** A game has over a thousand requests, so one that only repeats the one before is left out. */
  private logRequest({ kind, request, final, source, reasons }: SwitchEvent & { kind: "request" }): void {
    const { tick, choice, confidence, status, x, y, health, progress } = request;
    const gist = [choice, final, source, status, health].join("\n");
    if (gist === this.lastLogged && !reasons?.length) return;
    this.lastLogged = gist;
    this.write({
      kind,
      tick,
      actor: choice,
      confidence: confidence === null ? null : Number(confidence.toFixed(4)),
      final,
      source,
      status,
      ...(reasons?.length && { reasons }),
      x: x && Math.round(x),
      y: y && Math.round(y),
      progress,
      health,
    });
  }

  private write(entry: object): void {
    this.log?.push(`${JSON.stringify({ version: LOG_VERSION, seed: this.seed, ...entry })}\n`);
  }
}
