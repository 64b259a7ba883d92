import { chunk, type Decision, type Player, type Policy } from "../../engine/policy.js";
import { readBytes } from "../../io/files.js";
import { loadingTimeoutMs, type Machine } from "../machine.js";
import { PythonProcess } from "./process.js";

interface Decided {
  readonly chunk: boolean;
  readonly actions: unknown[];
  readonly exact: string[];
}

/** The process that holds a worker's Python policies for one scene, and the scene itself if that is Python's. */
export class Bridge extends PythonProcess {
  /** The observation that the process's own episode stands at. A policy there is not sent it back. */
  present?: { readonly observation: unknown };
  /** Wrappers that hand each observation, unread, to a policy of the process. It need not leave Python for them. */
  readonly keepsObservationInPython = new WeakSet<Policy>();
  readonly loadingMs: number;
  private readonly sources = new Map<Policy, string>();
  private readonly exactActions = new WeakMap<object, string>();
  private players = 0;

  constructor(machine: Machine) {
    super("bridge.py", machine);
    this.loadingMs = loadingTimeoutMs(machine);
  }

  /** The policy of a file that defines `policy(observation)` or `make_policy(seed)`. */
  async loadPolicy(path: string): Promise<Policy> {
    readBytes(path);
    await this.request("load_policy", { source: path }, this.loadingMs);
    return this.policyOf(path);
  }

  /** A policy that the process has under this name. Each decision is a round trip. */
  policyOf(source: string): Policy {
    const policy = { start: (seed: number) => this.startPlayer(source, seed) };
    this.sources.set(policy, source);
    return policy;
  }

  /** The policy's name in the process, unless it is from elsewhere or has been wrapped. */
  sourceOf(policy: Policy): string | undefined {
    return this.sources.get(policy);
  }

  /** An action as the process reads it: its own come back exactly as they were. */
  encodeAction(value: unknown): object {
    const exact = this.exactActions.get(value as object);
    return exact === undefined ? { value } : { exact };
  }

  private startPlayer(source: string, seed: number): Player {
    const player = this.players++;
    let starting: Promise<unknown> | undefined;
    return {
      decide: async (observation): Promise<Decision<unknown>> => {
        starting ??= this.request("start_player", { source, player, seed });
        const given = this.present && this.present.observation === observation ? undefined : { observation };
        const [, decided] = await Promise.all([
          starting,
          this.request<Decided>("decide", { source, player, given }),
        ]);
        for (const [index, exact] of decided.exact.entries()) {
          const action = decided.actions[index];
          if (typeof action === "object" && action !== null) this.exactActions.set(action, exact);
        }
        return decided.chunk ? chunk(decided.actions) : decided.actions[0];
      },
    };
  }
}
