import { gapTicks } from "../emulator/gaps.js";
import type { Player, PolicyTiming } from "../engine/policy.js";
import { keepingAnswers } from "../engine/questions.js";
import type { Candidate } from "../engine/scene.js";
import type { Commanded } from "./commanded.js";
import { type Gate, hasFailed, type Reason, type Request, TRIGGERS, type Trigger } from "./gate.js";
import { isHurt, type PlanEnd, type PlanRules, ThinkerPlan } from "./plan.js";
import {
  type Judge,
  nameOfDecision,
  type Occasion,
  questionAbout,
  type Reply,
  type Thinker,
} from "./thinker.js";

/** What an open gate leads to: nothing, the thinker's plan, a plan to explore, its words for the actor, or for the log alone. */
export const MODES = ["off", "switch", "rule", "advise", "narrate"] as const;
export type Mode = (typeof MODES)[number];

export type SwitchEvent =
  | {
      readonly kind: "request";
      readonly request: Request;
      readonly final: string;
      readonly source: "actor" | "plan" | "advised";
      /** Null when no thought could start. Otherwise one starts if there is any reason. */
      readonly reasons: readonly Reason[] | null;
    }
  /** It comes when the thinker is asked, so also for a thought that the game does not wait for. */
  | { readonly kind: "thought"; readonly tick: number; readonly arrivesAt: number; readonly reply: Reply }
  | { readonly kind: "judge-failed"; readonly tick: number; readonly error: string }
  | { readonly kind: "plan-end"; readonly tick: number; readonly choice: string; readonly why: PlanEnd };

export interface SwitchParts {
  readonly scene: Commanded;
  readonly seed: number;
  readonly actor: Player;
  readonly mode: Mode;
  readonly gate: Gate;
  readonly rules: PlanRules;
  readonly thinker: Thinker;
  /** Ticks from a question to its reply. */
  readonly thinkingTicks: (reply: Reply) => number;
  /** The learned trigger, which is asked when no other holds. */
  readonly judge?: Judge;
  readonly frame?: Occasion["frame"];
  /** Whether the thinker is told the scene's basics. */
  readonly basics?: boolean;
  /** Whether the thinker is denied what the actor keeps repeating. */
  readonly noRepeats?: boolean;
  readonly onEvent?: (event: SwitchEvent) => void;
}

const DECISIONS_SHOWN = 10;
const THOUGHTS_SHOWN = 4;
const JUDGED = { decisions: 8, leastChance: 0.6 };

function rounded(value: number): number {
  return Math.round(100 * value) / 100;
}

/** The actor's top probability, and never a server's own "confidence", which is not one. */
export function confidenceOf(actor: Player): number | null {
  const probabilities = actor.probabilities?.() ?? [];
  let top: number | null = null;
  for (let index = 0; index < probabilities.length; index++) top = Math.max(top ?? 0, probabilities[index]);
  return top;
}

/** The System Switch for one episode: an actor that answers every request, and a thinker behind a gate. */
export class SwitchPlayer implements Player {
  private readonly requests: Request[] = [];
  /** For `narrate`: the requests of the damage window. */
  private recent: Request[] = [];
  private readonly thoughts: string[] = [];
  private pending?: { readonly arrivesAt: number; readonly reply: Reply };
  private plan?: ThinkerPlan;
  private advice?: { readonly text: string; readonly until: number };
  private cooledAt = 0;
  private planFailed = false;

  constructor(private readonly parts: SwitchParts) {}

  get observe(): Player["observe"] {
    return this.parts.actor.observe?.bind(this.parts.actor);
  }

  decide(observation: unknown, tick: number, timing?: PolicyTiming): unknown {
    const { actor, scene } = this.parts;
    if (this.pending && tick >= this.pending.arrivesAt) this.receive(this.pending.reply);
    if (this.advice && tick >= this.advice.until) this.advice = undefined;
    const shown = this.advice
      ? scene.commands.restate(observation, { advice: this.advice.text })
      : observation;
    const answer = actor.decide(shown, tick, timing);
    return answer instanceof Promise
      ? answer.then((decision) => this.steer(observation, tick, decision))
      : this.steer(observation, tick, answer);
  }

  private receive({ choice, thought, holdSeconds }: Reply): void {
    const { mode, rules, scene } = this.parts;
    this.pending = undefined;
    if (choice === undefined) return;
    const from = this.requests[this.requests.length - 1];
    const holdTicks =
      holdSeconds === undefined ? rules.windows.hold : gapTicks(1000 * holdSeconds, scene.tickMs);
    const text = thought || `I should ${choice}.`;
    if (this.thoughts.push(`${text} (${choice})`) > THOUGHTS_SHOWN) this.thoughts.shift();
    if (mode === "advise") this.advice = { text, until: from.tick + Math.max(holdTicks, rules.minHoldTicks) };
    else if (mode !== "narrate") this.plan = new ThinkerPlan(choice, holdTicks, from, rules);
  }

  private steer(observation: unknown, tick: number, decision: unknown): unknown {
    const { scene, actor, mode, gate, judge } = this.parts;
    const [options, questions] = [scene.candidates(observation), scene.questions?.(observation)];
    const [choice, confidence] = [nameOfDecision(options, decision, questions), confidenceOf(actor)];
    const request: Request = { ...scene.commands.situation(observation), tick, choice, confidence };

    const followsFailure = this.planFailed;
    this.planFailed = false;
    if (followsFailure) this.cooledAt = 0;
    const planned = this.plan && this.follow(this.plan, request, options);
    // After a failure the thought waits one request, so that it starts with the failure as a reason.
    const isFree = mode !== "off" && !this.pending && !this.plan && !this.advice && !this.planFailed;
    const reasons = isFree && tick >= this.cooledAt ? gate.reasons(request, followsFailure) : null;
    if (mode === "narrate") {
      const events = this.eventsAt(request);
      reasons?.push(...events);
    }
    const act = (found: Reason[] | null): unknown => this.act(observation, request, decision, planned, found);
    return judge && reasons?.length === 0 ? this.askJudge(judge, observation, tick).then(act) : act(reasons);
  }

  /** What is worth telling of, though nothing is wrong. */
  private eventsAt(request: Request): Reason[] {
    const killsBefore = this.recent.at(-1)?.kills ?? request.kills ?? 0;
    this.recent = [
      ...this.recent.filter(({ tick }) => request.tick - tick <= this.parts.rules.windows.damage),
      request,
    ];
    return [
      ...((request.kills ?? 0) > killsBefore ? ["kill"] : []),
      ...(isHurt(this.recent, request) ? ["hurt"] : []),
    ];
  }

  private async askJudge(judge: Judge, observation: unknown, tick: number): Promise<Reason[]> {
    const choices = this.requests.slice(-JUDGED.decisions).map(({ choice }) => choice);
    const { yesChance = 0, error } = await judge(
      `${questionAbout(this.parts.scene, observation).state}\nLatest decisions: ${choices.join(", ") || "none"}`,
    );
    if (error) this.parts.onEvent?.({ kind: "judge-failed", tick, error });
    return yesChance >= JUDGED.leastChance ? ["learned"] : [];
  }

  private act(
    observation: unknown,
    request: Request,
    decision: unknown,
    followed: Candidate | undefined,
    reasons: Reason[] | null,
  ): unknown {
    const { scene, mode, gate, rules, onEvent } = this.parts;
    const { tick, choice } = request;
    let planned = followed;
    const opens = reasons !== null && reasons.length > 0;
    if (opens) this.cooledAt = tick + rules.windows.coolDown;
    if (opens && mode === "rule") {
      const options = scene.candidates(observation);
      planned = options.find(({ name }) => name === scene.commands.explore);
      planned ??= options.find(({ name }) => name === choice);
      this.plan = planned && new ThinkerPlan(planned.name, rules.windows.hold, request, rules);
    }

    const source = planned ? "plan" : this.advice ? "advised" : "actor";
    onEvent?.({ kind: "request", request, final: planned?.name ?? choice, source, reasons });
    const thinking = opens && mode !== "rule" ? this.think(observation, tick, reasons) : undefined;
    gate.record(request);
    if (this.requests.push(request) > DECISIONS_SHOWN) this.requests.shift();
    const action = planned
      ? keepingAnswers(planned.action, decision, scene.questions?.(observation))
      : decision;
    return thinking ? thinking.then(() => action) : action;
  }

  /** The plan's option, unless the plan ends at this request. */
  private follow(plan: ThinkerPlan, request: Request, options: readonly Candidate[]): Candidate | undefined {
    const option = options.find(({ name }) => name === plan.choice);
    const why = plan.check(request, option !== undefined);
    if (why === undefined) return option;
    this.plan = undefined;
    this.planFailed = why === "blocked" || why === "unavailable";
    this.parts.onEvent?.({ kind: "plan-end", tick: request.tick, choice: plan.choice, why });
    return undefined;
  }

  private async think(observation: unknown, tick: number, reasons: readonly Reason[]): Promise<void> {
    const { scene, seed, rules, gate, thinker, thinkingTicks, frame, basics, noRepeats, onEvent } =
      this.parts;
    const secondsAt = (ticks: number): number => rounded((ticks * scene.tickMs) / 1000);
    const game = {
      seconds: secondsAt(tick),
      reasons,
      decisions: this.requests.map((request) => ({
        seconds: secondsAt(request.tick),
        choice: request.choice,
        confidence: request.confidence === null ? null : rounded(request.confidence),
        blocked: hasFailed(request),
      })),
      thoughts: [...this.thoughts],
      longestHoldSeconds: Math.ceil(secondsAt(rules.windows.longestHold)),
    };
    const { instructions, state, options } = questionAbout(scene, observation);
    const isInRut =
      noRepeats && reasons.some((reason) => reason !== "unsure" && TRIGGERS.includes(reason as Trigger));
    const withheld = (isInRut && gate.repeated?.(tick)) || [];
    const others = options.filter(({ name }) => name === scene.commands.explore || !withheld.includes(name));
    const question = {
      instructions: basics ? `${instructions} ${scene.commands.basics}` : instructions,
      state,
      options: others.length > 0 ? others : options,
      game,
    };
    let reply = await thinker(question, { seed, tick, observation, frame });
    const { choice } = reply;
    if (choice !== undefined && !question.options.some(({ name }) => name === choice))
      reply = { ...reply, choice: undefined, failure: "not-offered", error: `"${choice}" is not on offer.` };
    this.pending = { arrivesAt: tick + thinkingTicks(reply), reply };
    onEvent?.({ kind: "thought", tick, ...this.pending });
  }
}
