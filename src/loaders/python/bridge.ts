import {
  type Batching,
  chunk,
  type Decision,
  NO_TIMELINE,
  type Player,
  type Policy,
  type PolicyTiming,
} from "../../engine/policy.js";
import { readBytes } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import { loadingTimeoutMs, type Machine } from "../machine.js";
import type { PolicySettings } from "../policy-settings.js";
import type { ServerMap } from "../socket/policy.js";
import type { Stopwatch } from "../stopwatch.js";
import { PythonProcess } from "./process.js";

interface Decided {
  readonly chunk: boolean;
  readonly actions: unknown[];
  readonly exact: string[];
  readonly tookMs: number;
}

/** What Python found as it loaded a policy. */
export interface Loading {
  readonly batches?: Batching;
  /** Those that it plays with unless the user gives others, such as its library's own client. */
  readonly settings: PolicySettings;
  /** False for a model whose adapter is known to keep no queue. */
  readonly mayHideQueue: boolean;
  readonly warnings: readonly string[];
  /** Whether releases before format version 3 played it otherwise. */
  readonly isCorrected: boolean;
}

/** The settings that change what is loaded. */
export type LoadSettings = Pick<PolicySettings, "memory" | "normalize"> & { readonly hasClient?: boolean };

/** What a player asks for beside its observation. */
interface Needs {
  readonly takesTiming: boolean;
  readonly isShownEveryTick: boolean;
}

/** A policy as Python's own loop plays it. */
export interface InPython {
  readonly source: string;
  readonly wrappers: Pick<PolicySettings, "queue" | "hold" | "stale">;
}

let stages = 0;

/** One scene's place in a Python process. It holds the scene's Python policies, and the scene itself if that is Python's. */
export class Bridge {
  /** The request that the process's own episode stands at. A policy there is not sent it back. */
  present?: {
    readonly observation: unknown;
    readonly timing: PolicyTiming;
    readonly words?: unknown;
    readonly earned: number;
    advice?: string;
  };
  readonly loadingMs: number;
  private readonly stage = stages++;
  private readonly sources = new WeakMap<Policy, InPython>();
  private readonly exactActions = new WeakMap<object, object>();
  private players = 0;

  constructor(
    readonly machine: Machine,
    private readonly process = new PythonProcess("bridge.py", machine),
  ) {
    this.loadingMs = loadingTimeoutMs(machine);
  }

  request<Value>(method: string, input: object = {}, timeoutMs?: number): Promise<Value> {
    return this.process.request("on_stage", { stage: this.stage, method, arguments: input }, timeoutMs);
  }

  /** Ends the whole process. */
  close(): Promise<void> {
    return this.process.close();
  }

  /** The policy of a file, a saved model or an object of the calling program. */
  async loadPolicy(
    path: string,
    stopwatch?: Stopwatch,
    { memory = 0, normalize, hasClient = false }: LoadSettings = {},
  ): Promise<Loading & { readonly policy: Policy }> {
    // For our own message, where the file is missing.
    if (!path.startsWith("object:")) readBytes(path);
    const { name, batches, ...loading } = await this.request<Loading & { name: string }>(
      "load_policy",
      { source: path, memory, normalize, has_client: hasClient },
      this.loadingMs,
    );
    return { ...loading, batches: batches ?? undefined, policy: this.policyOf(name, stopwatch) };
  }

  /** The functions of a file that defines `to_server(observation)`, `from_server(reply)` or both. */
  async loadMap(source: string, stopwatch: Stopwatch): Promise<ServerMap> {
    readBytes(source);
    const has = await this.request<Record<"toServer" | "fromServer" | "timing", boolean>>(
      "load_map",
      { source },
      this.loadingMs,
    );
    const call = async (method: string, input: object): Promise<unknown> => {
      const { value, tookMs } = await this.request<{ value: unknown; tookMs: number }>(method, {
        source,
        ...input,
      });
      stopwatch.totalMs += tookMs;
      return value;
    };
    return {
      toServer: has.toServer
        ? (observation, timing) =>
            call("to_server", {
              given: this.encodeObservation(observation),
              timing: has.timing ? this.encodeTiming(timing) : undefined,
            })
        : undefined,
      fromServer: has.fromServer ? (reply) => call("from_server", { reply }) : undefined,
    };
  }

  /** A policy that the process has under this name. Each decision that is asked for from here is a round trip. */
  policyOf(source: string, stopwatch?: Stopwatch): Policy {
    const policy = { start: (seed: number) => this.startPlayer(source, seed, stopwatch) };
    this.sources.set(policy, { source, wrappers: {} });
    return policy;
  }

  /** Says that a policy is one of the process's under these settings, which Python's loop can carry out too. */
  noteWrapped(wrapped: Policy, inner: Policy, { queue, hold, stale }: PolicySettings): void {
    const own = this.sources.get(inner);
    if (own) this.sources.set(wrapped, { ...own, wrappers: { queue, hold, stale } });
  }

  /** Undefined for a policy from elsewhere, and for one that a command has wrapped. */
  inPython(policy: Policy): InPython | undefined {
    return this.sources.get(policy);
  }

  /** An action as the process reads it: its own come back exactly as they were. */
  encodeAction(value: unknown): object {
    return this.exactActions.get(value as object) ?? { value };
  }

  /** Says of a list that it was an array of this type, which the scene should be given again. */
  noteType(action: unknown, dtype: string): void {
    if (Array.isArray(action)) this.exactActions.set(action, { value: action, dtype });
  }

  /** An observation as the process reads it. Its own is not sent back. */
  encodeObservation(observation: unknown): object | undefined {
    return this.present && this.present.observation === observation ? undefined : { observation };
  }

  private encodeTiming(timing?: PolicyTiming): object {
    if (!timing) throw new InputError(NO_TIMELINE);
    if (timing === this.present?.timing) return {};
    const { tick, delay = null, action, pending } = timing;
    return { tick, delay, actions: [action, ...pending].map((each) => this.encodeAction(each)) };
  }

  private startPlayer(source: string, seed: number, stopwatch?: Stopwatch): Player {
    const player = this.players++;
    let starting: Promise<Needs> | undefined;
    let needs: Needs | undefined;
    const start = (): Promise<Needs> => (starting ??= this.request("start_player", { source, player, seed }));
    // The hook cannot wait, so a fault in it comes out at the next decision.
    let fault: unknown;
    const keepFault = (error: unknown): void => {
      fault ??= error;
    };
    const observe = (observation: unknown): void => {
      start().catch(keepFault);
      this.request("observe", { source, player, given: { observation } }).catch(keepFault);
    };
    return {
      // Only a player that has started says whether it has a hook, so until then it is shown every tick.
      get observe() {
        return needs?.isShownEveryTick === false ? undefined : observe;
      },
      decide: async (observation, _, timing): Promise<Decision<unknown>> => {
        needs ??= await start();
        if (needs.isShownEveryTick && !timing) throw new InputError(NO_TIMELINE);
        const given = this.encodeObservation(observation);
        const decided = await this.request<Decided>("decide", {
          source,
          player,
          given,
          awaited: timing?.awaited,
          timing: needs.takesTiming ? this.encodeTiming(timing) : undefined,
        });
        if (fault) throw fault;
        if (stopwatch) stopwatch.totalMs += decided.tookMs;
        for (const [index, exact] of decided.exact.entries()) {
          const action = decided.actions[index];
          if (typeof action === "object" && action !== null) this.exactActions.set(action, { exact });
        }
        return decided.chunk ? chunk(decided.actions) : decided.actions[0];
      },
    };
  }
}
