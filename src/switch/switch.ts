import { gapTicks } from "../emulator/gaps.js";
import type { Player, PolicyTiming } from "../engine/policy.js";
import { wrapPlayer } from "../engine/policy.js";
import { keepingAnswers } from "../engine/questions.js";
import type { Candidate } from "../engine/scene.js";
import { messageOf } from "../io/input-error.js";
import type { Commanded } from "./commanded.js";
import { commandedIn, type SwitchScene } from "./commanded.js";
import {
  type Gate,
  hasFailed,
  type Reason,
  type Request,
  TRIGGERS,
  type Trigger,
  TriggerGate,
  UNSURE_BELOW,
} from "./gate.js";
import { isHurt, type PlanEnd, type PlanRules, ThinkerPlan } from "./plan.js";
import {
  type Judge,
  nameOfDecision,
  type Occasion,
  questionAbout,
  type Reply,
  type Thinker,
} from "./thinker.js";
import { PAPER_GAME_MS, scaleWindows } from "./windows.js";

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
  /** It comes when the thinker replies, so in the emulator also for a thought that the game does not wait for. */
  | { readonly kind: "thought"; readonly tick: number; readonly arrivesAt: number; readonly reply: Reply }
  | { readonly kind: "judge-failed"; readonly tick: number; readonly error: string }
  | { readonly kind: "plan-end"; readonly tick: number; readonly choice: string; readonly why: PlanEnd };

export interface SwitchParts {
  /** It needs `tickMs`, and `actions` or `candidates`. */
  readonly scene: SwitchScene;
  /** The fast policy, which answers every request. */
  readonly actor: Player;
  /** The slow one. Give an async function, so that it does not hold up the loop. */
  readonly thinker: Thinker;
  readonly seed?: number;
  /** The default is `switch`. */
  readonly mode?: Mode;
  /** The defaults of these two are the paper's, scaled to the scene's `gameMs`. */
  readonly gate?: Gate;
  readonly rules?: PlanRules;
  /** Ticks from a question to the earliest use of its reply. By default a reply is used as soon as it comes. */
  readonly thinkingTicks?: (reply: Reply) => number;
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

/**
 * The System Switch for one episode: an actor that answers every request, and a thinker behind a gate. `step` never waits
 * for the thinker or the judge, whose answers count from the first step after they come.
 *
 * @example
 * const agent = new Switch({ scene, actor: { decide }, thinker: async (question) => ({ choice: await ask(question) }) });
 * setInterval(() => robot.send(agent.step(robot.observe())), scene.tickMs);
 */
export class Switch {
  private readonly parts: SwitchParts &
    Required<Pick<SwitchParts, "seed" | "mode" | "gate" | "rules">> & { readonly scene: Commanded };
  private readonly requests: Request[] = [];
  /** For `narrate`: the requests of the damage window. */
  private recent: Request[] = [];
  private readonly thoughts: string[] = [];
  private thinking?: Promise<void>;
  private judging?: Promise<void>;
  private isJudgedStuck = false;
  private fault?: { readonly error: unknown };
  private pending?: { readonly arrivesAt: number; readonly reply: Reply };
  private plan?: ThinkerPlan;
  private advice?: { readonly text: string; readonly until: number };
  private cooledAt = 0;
  private planFailed = false;
  private nextTick = 0;

  constructor(parts: SwitchParts) {
    const { tickMs, commands } = parts.scene;
    const windows = scaleWindows((commands?.gameMs ?? PAPER_GAME_MS) / PAPER_GAME_MS, tickMs);
    const { seed = 0, mode = "switch", rules = { commit: false, minHoldTicks: 0, windows } } = parts;
    const gate =
      parts.gate ??
      new TriggerGate({ triggers: TRIGGERS, unsureBelow: UNSURE_BELOW, windows: rules.windows });
    this.parts = { ...parts, scene: commandedIn(parts.scene), seed, mode, rules, gate };
  }

  /** For a world that stands still: a player that waits for the thinker and the judge, and throws what they throw. */
  asPausedPlayer(): Player {
    const settled = (action: unknown): unknown => {
      if (!this.thinking && !this.judging) return action;
      return Promise.all([this.thinking, this.judging]).then(() => {
        if (this.fault) throw this.fault.error;
        return action;
      });
    };
    return wrapPlayer(this.parts.actor, (observation, tick, timing) => {
      const action = this.step(observation, tick, timing);
      return action instanceof Promise ? action.then(settled) : settled(action);
    });
  }

  /** This request's action, which is a promise only if the actor's is. Give the tick unless every one is stepped. */
  step(observation: unknown, tick = this.nextTick, timing?: PolicyTiming): unknown {
    this.nextTick = tick + 1;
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
    const isFree =
      mode !== "off" && !this.thinking && !this.pending && !this.plan && !this.advice && !this.planFailed;
    const reasons = isFree && tick >= this.cooledAt ? gate.reasons(request, followsFailure) : null;
    if (mode === "narrate") {
      const events = this.eventsAt(request);
      reasons?.push(...events);
    }
    if (this.isJudgedStuck && reasons?.length === 0) reasons.push("learned");
    this.isJudgedStuck = false;
    if (judge && reasons?.length === 0)
      this.judging ??= this.askJudge(judge, observation, tick).finally(() => {
        this.judging = undefined;
      });
    return this.act(observation, request, decision, planned, reasons);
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

  private async askJudge(judge: Judge, observation: unknown, tick: number): Promise<void> {
    const choices = this.requests.slice(-JUDGED.decisions).map(({ choice }) => choice);
    const { yesChance = 0, error } = await judge(
      `${questionAbout(this.parts.scene, observation).state}\nLatest decisions: ${choices.join(", ") || "none"}`,
    ).catch((thrown): Awaited<ReturnType<Judge>> => ({ error: this.keepFault(thrown) }));
    if (error) this.parts.onEvent?.({ kind: "judge-failed", tick, error });
    this.isJudgedStuck = yesChance >= JUDGED.leastChance;
  }

  private keepFault(error: unknown): string {
    this.fault = { error };
    return messageOf(error);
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
    if (opens && mode !== "rule")
      this.thinking = this.think(observation, tick, reasons)
        .catch((error) => {
          const reply = { failure: "server", error: this.keepFault(error) } as const;
          onEvent?.({ kind: "thought", tick, arrivesAt: this.nextTick, reply });
        })
        .finally(() => {
          this.thinking = undefined;
        });
    gate.record(request);
    if (this.requests.push(request) > DECISIONS_SHOWN) this.requests.shift();
    return planned ? keepingAnswers(planned.action, decision, scene.questions?.(observation)) : decision;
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
    this.pending = { arrivesAt: thinkingTicks ? tick + thinkingTicks(reply) : this.nextTick, reply };
    onEvent?.({ kind: "thought", tick, ...this.pending });
  }
}
