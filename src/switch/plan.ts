import type { Request } from "./gate.js";
import type { Windows } from "./windows.js";

export type PlanEnd = "held" | "not-offered" | "hurt" | "too-old" | "arrived" | "blocked" | "unavailable";

export interface PlanRules {
  /** Whether a plan runs until its command is done, and not for its hold. */
  readonly commit: boolean;
  readonly minHoldTicks: number;
  readonly windows: Windows;
}

/** The loss of health that breaks a commitment. */
const DAMAGE_BURST = 20;

export function isHurt(recent: readonly Request[], { health: now = 0 }: Request): boolean {
  return recent.some(({ health = 0 }) => health - now >= DAMAGE_BURST);
}

/** A command that overrides the actor's until one of its end conditions holds. */
export class ThinkerPlan {
  private recent: Request[] = [];

  /** It dates from the request `from`, which is the latest when the thought arrives. */
  constructor(
    readonly choice: string,
    private readonly holdTicks: number,
    readonly from: Request,
    private readonly rules: PlanRules,
  ) {}

  /** Why the plan ends at this request, if it does. It must see each request after `from`, in order. */
  check(request: Request, isOffered: boolean): PlanEnd | undefined {
    const { commit, minHoldTicks, windows } = this.rules;
    const age = request.tick - this.from.tick;
    const previous = this.recent.at(-1) ?? this.from;
    this.recent = [...this.recent.filter(({ tick }) => request.tick - tick <= windows.damage), request];
    if (!commit) {
      if (age >= Math.max(this.holdTicks, minHoldTicks)) return "held";
      if (!isOffered) return "not-offered";
      return (request.health ?? 0) < (previous.health ?? 0) ? "hurt" : undefined;
    }
    if (!isOffered) return "not-offered";
    if (age > windows.commitment) return "too-old";
    // Until the plan is in force, the status is that of the actor's command, and says nothing of the plan.
    const { command = this.choice, status = "running" } = request;
    if (age >= minHoldTicks && command === this.choice && status !== "running") return status;
    return isHurt(this.recent, request) ? "hurt" : undefined;
  }
}
