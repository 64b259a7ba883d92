import type { SwitchEvent } from "./switch.js";

type Place = readonly [x: number, y: number];

/** Where one game went, for a scene that gives positions. */
export interface Route {
  /** A jump, as after a death, begins a new leg. */
  readonly legs: Place[][];
  /** Each where it was asked for. */
  readonly thoughts: {
    readonly at: Place;
    readonly tick: number;
    readonly arrivesAt: number;
    readonly text: string;
  }[];
}

const MOST_PLACES = 5000;
const MOST_THOUGHTS = 100;
/** A step this many times the longest so far is a jump. */
const JUMP = 4;

export class RouteRecorder {
  readonly route: Route = { legs: [], thoughts: [] };
  private places = 0;
  private longestStep = 0;
  private at?: Place;

  note(event: SwitchEvent): void {
    const { legs, thoughts } = this.route;
    if (event.kind === "thought" && this.at && thoughts.length < MOST_THOUGHTS) {
      const { tick, arrivesAt, reply } = event;
      thoughts.push({
        at: this.at,
        tick,
        arrivesAt,
        text: reply.thought ?? reply.choice ?? `No plan: ${reply.failure}.`,
      });
    }
    const { x, y } = event.kind === "request" ? event.request : {};
    if (x === undefined || y === undefined) return;
    const step = this.at ? Math.abs(x - this.at[0]) + Math.abs(y - this.at[1]) : Number.NaN;
    this.at = [x, y];
    if (step === 0 || this.places++ >= MOST_PLACES) return;
    if (legs.length === 0 || (this.places > 10 && step > JUMP * this.longestStep)) legs.push([]);
    else this.longestStep = Math.max(this.longestStep, step);
    legs[legs.length - 1].push(this.at);
  }
}
