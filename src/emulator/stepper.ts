import { type Decision, isChunk } from "../engine/policy.js";
import type { Episode } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import type { Controller } from "./controller.js";
import type { Timeline } from "./timeline.js";

/** The longest episode. It stops a scene that never ends. */
export const MAX_EPISODE_TICKS = 10_000_000;

/** A link in a ring of decisions. The ring grows to the most that are ever pending, and is then reused. */
class Slot<Action> {
  observedAt = 0;
  inForceAt = 0;
  next: Slot<Action> = this;

  constructor(public decision: Decision<Action>) {}
}

/**
 * The one timing loop. It runs an episode up to each tick that the timeline observes, and holds each decision back
 * until the timeline puts it in force. Call `advance`, and answer every `true` with one `submit`.
 */
export class Stepper<Action> {
  /** Steps taken since the first observation. */
  ticks = 0;
  /** Ticks that were observed. */
  decisions = 0;
  private inForce: Slot<Action>;
  private newest: Slot<Action>;
  private latestObservedAt = -1;

  constructor(
    private readonly episode: Pick<Episode<unknown, Action>, "done" | "step">,
    private readonly timeline: Timeline,
    private readonly idle: Action,
    private readonly controller: Controller<Action>,
  ) {
    this.inForce = new Slot<Action>(idle);
    this.inForce.observedAt = -1;
    this.newest = this.inForce;
  }

  /** Steps to the next observation. False when the episode ends first. */
  advance(): boolean {
    const { episode, timeline } = this;
    timeline.next();
    while (!episode.done) {
      if (this.ticks === timeline.observedAt) return true;
      const tick = ++this.ticks;
      if (tick > MAX_EPISODE_TICKS) {
        throw new InputError(
          `The episode has not ended after ${MAX_EPISODE_TICKS} ticks. Give the scene a time-out.`,
        );
      }
      if (this.inForce !== this.newest && this.inForce.next.inForceAt === tick)
        this.inForce = this.inForce.next;
      const { decision, observedAt, inForceAt } = this.inForce;
      episode.step(
        observedAt < 0 ? this.idle : this.controller(decision, tick - observedAt - 1, tick - inForceAt),
      );
    }
    return false;
  }

  /** Takes the decision for the observation that `advance` stopped at. */
  submit(decision: Decision<Action>): void {
    // A delayed observation shows the first tick more than once.
    if (this.latestObservedAt !== this.ticks) this.decisions++;
    this.latestObservedAt = this.ticks;
    if (isChunk(decision) && decision.goesOn) return;
    const previous = this.newest;
    if (previous.next === this.inForce) {
      previous.next = new Slot(decision);
      previous.next.next = this.inForce;
    }
    this.newest = previous.next;
    this.newest.decision = decision;
    this.newest.observedAt = this.ticks;
    this.newest.inForceAt = this.timeline.inForceAt;
  }
}
