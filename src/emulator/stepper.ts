import { type ChunkUse, type Decision, isChunk, type PolicyTiming } from "../engine/policy.js";
import type { Episode } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { Answer, type Client } from "./client.js";
import type { Timeline } from "./timeline.js";

/** The longest episode. It stops a scene that never ends. */
export const MAX_EPISODE_TICKS = 10_000_000;

const UNUSED: ChunkUse = { playedTicks: 0, ageTicks: 0, landed: 0, expired: 0 };

/**
 * The one timing loop. It runs an episode up to each tick that the timeline observes, and holds each decision back
 * until the timeline puts it in force. Call `advance`, and answer every `true` with one `submit`.
 */
export class Stepper<Action> {
  /** Steps taken since the first observation. */
  ticks = 0;
  /** Ticks that were observed. Answers that land together count once, since only the last is played. */
  decisions = 0;
  /** If the control period has several ticks: the ticks on which an answer was held beyond one period. */
  skippedTicks: number | undefined;
  /** Set from the first chunk on. */
  chunks: ChunkUse | undefined = undefined;
  /** The timing that the policy is given. It is computed lazily, and is valid until `submit`. */
  readonly timing: PolicyTiming<Action>;
  /** The answer that the latest step was taken from. */
  inForce: Answer<Action>;
  private newest: Answer<Action>;
  private latestObservedAt = -1;
  private latestLandsAt = -1;

  constructor(
    private readonly episode: Pick<Episode<unknown, Action>, "done" | "step">,
    readonly timeline: Timeline,
    private readonly client: Client<Action>,
  ) {
    this.inForce = new Answer<Action>(client.idle);
    this.newest = this.inForce;
    this.skippedTicks = timeline.periodTicks > 1 ? 0 : undefined;
    this.timing = new KnownTiming(this, client);
  }

  /** Steps to the next observation. False when the episode ends first. `onTick` is called in each state on the way. */
  advance(onTick?: (tick: number) => void): boolean {
    const { episode, timeline } = this;
    timeline.next();
    while (!episode.done) {
      if (this.ticks === timeline.observedAt) return true;
      const tick = ++this.ticks;
      if (tick > MAX_EPISODE_TICKS)
        throw new InputError(
          `The episode has not ended after ${MAX_EPISODE_TICKS} ticks. Give the scene a time-out.`,
        );
      while (this.inForce !== this.newest && this.inForce.next.inForceAt === tick) {
        this.inForce = this.inForce.next;
        if (this.inForce.actions !== undefined || this.inForce.isExpired) this.countLanding();
      }
      if (this.inForce.actions !== undefined && tick <= this.inForce.lastTick) this.countChunkTick(tick);
      if (
        this.skippedTicks !== undefined &&
        tick - Math.max(1, this.inForce.inForceAt) >= timeline.periodTicks
      )
        this.skippedTicks++;
      episode.step(this.client.actionAt(this.inForce, tick));
      if (onTick !== undefined && !episode.done) onTick(tick);
    }
    return false;
  }

  /** Takes the decision for the observation that `advance` stopped at. */
  submit(decision: Decision<Action>): void {
    // A delayed observation shows the first tick more than once.
    const { arrivesAt, inForceAt, periodTicks } = this.timeline;
    if (this.latestObservedAt !== this.ticks && this.latestLandsAt !== inForceAt) this.decisions++;
    this.latestObservedAt = this.ticks;
    this.latestLandsAt = inForceAt;
    if (isChunk(decision)) {
      this.chunks ??= UNUSED;
      if (decision.goesOn) return;
    }
    const previous = this.newest;
    if (previous.next === this.inForce) {
      previous.next = new Answer(this.client.idle);
      previous.next.next = this.inForce;
    }
    const answer = previous.next;
    answer.observedAt = this.ticks;
    answer.arrivesAt = arrivesAt;
    answer.inForceAt = inForceAt;
    answer.forecastAt = this.timeline.forecastAt;
    this.client.receive(decision, periodTicks, previous, this.inForce);
    this.newest = answer;
  }

  /** The answer in force and those after it, as far as they have arrived when the present request goes out. */
  arrived(): { answers: Answer<Action>[]; sentAt: number } {
    const [answers, { sentAt }] = [[this.inForce], this.timeline];
    for (let last = this.inForce; last !== this.newest && last.next.arrivesAt <= sentAt; last = last.next)
      answers.push(last.next);
    return { answers, sentAt };
  }

  /** How many answers are still in flight when the current request is sent. */
  awaited(): number {
    let count = 0;
    for (let last = this.inForce; last !== this.newest; last = last.next)
      if (last.next.arrivesAt > this.timeline.sentAt) count++;
    return count;
  }

  private countLanding(): void {
    const use = this.chunks ?? UNUSED;
    this.chunks = { ...use, landed: use.landed + 1, expired: use.expired + Number(this.inForce.isExpired) };
  }

  private countChunkTick(tick: number): void {
    const { playedTicks, ageTicks, landed, expired } = this.chunks ?? UNUSED;
    const age = tick - 1 - this.inForce.plannedAt;
    this.chunks = { playedTicks: playedTicks + 1, ageTicks: ageTicks + age, landed, expired };
  }
}

/** What a real client knows when it sends a request, which excludes answers that are still in flight. */
class KnownTiming<Action> implements PolicyTiming<Action> {
  constructor(
    private readonly stepper: Stepper<Action>,
    private readonly client: Client<Action>,
  ) {}

  get tick(): number {
    return this.stepper.ticks;
  }

  get delay(): number | undefined {
    const { answers, sentAt } = this.stepper.arrived();
    const landed = answers.findLast(({ observedAt, inForceAt }) => observedAt >= 0 && inForceAt <= sentAt);
    return landed && landed.inForceAt - landed.observedAt;
  }

  get awaited(): number {
    return this.stepper.awaited();
  }

  get action(): Action {
    return this.client.actionAt(this.stepper.inForce, this.tick);
  }

  get pending(): Action[] {
    const last = this.stepper.arrived().answers.at(-1) as Answer<Action>;
    // A chunk that expires before it lands still ends the one before it.
    return this.actionsUpTo(Math.max(last.lastTick, last.inForceAt - 1));
  }

  get ahead(): Action[] | undefined {
    const { forecastAt } = this.stepper.timeline;
    return forecastAt === undefined ? undefined : this.actionsUpTo(forecastAt);
  }

  private actionsUpTo(lastTick: number): Action[] {
    const { answers } = this.stepper.arrived();
    return Array.from({ length: Math.max(0, lastTick - this.tick) }, (_, ahead) => {
      const tick = this.tick + 1 + ahead;
      return this.client.actionAt(
        answers.findLast(({ inForceAt }) => inForceAt <= tick) as Answer<Action>,
        tick,
      );
    });
  }
}
