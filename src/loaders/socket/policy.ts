import { chunk, type Decision, isChunk, type Policy, type PolicyTiming } from "../../engine/policy.js";
import { InputError } from "../../io/input-error.js";
import { NdArray, withLists } from "../../io/nd-array.js";
import { CallError } from "../http/client.js";
import type { Stopwatch } from "../stopwatch.js";

import { type Talk, talksWith } from "./protocols.js";

/** Nothing says when a player's episode is over. `explain` has two players at once, and no command has more. */
const OPEN_TALKS = 2;

/** The user's functions between a scene and its server. */
export interface ServerMap {
  toServer?(observation: unknown, timing?: PolicyTiming): unknown;
  /** Gives the action, or the rows of a chunk. */
  fromServer?(reply: unknown): unknown;
}

export interface SocketSetting {
  /** The scene's name, which the harness's server is told. */
  readonly task: string;
  /** Its shape tells one action from a chunk. */
  readonly idle: unknown;
  readonly timeoutMs: number;
  readonly map: ServerMap;
  readonly stopwatch: Stopwatch;
  /** Told each action's NumPy type, which a list of numbers forgets. */
  readonly onAction?: (action: unknown, dtype: string) => void;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

function depthOf(value: unknown): number {
  return Array.isArray(value) || ArrayBuffer.isView(value) ? 1 + depthOf((value as unknown[])[0]) : 0;
}

/** One action, or a chunk where there is an axis more. A batch of one is opened, and so is a lone number's list. */
function decisionOf(actions: unknown, idle: unknown): Decision<unknown> {
  const extra = depthOf(actions) - depthOf(idle);
  if (extra < 1 || !Array.isArray(actions)) return actions;
  if (actions.length === 1 && (extra > 1 || depthOf(idle) === 0)) return decisionOf(actions[0], idle);
  return chunk(actions.map((row) => (depthOf(idle) === 0 && row?.length === 1 ? row[0] : row)));
}

/** The policy at a `ws://` or `wss://` address. A failed call throws, and is never an action. */
export function socketPolicy(address: string, setting: SocketSetting): Policy {
  if (!URL.canParse(address) || address.includes("#"))
    throw new InputError(`"${address}" is not a valid URL.`);
  const { task, idle, timeoutMs, map, stopwatch, onAction } = setting;
  const url = new URL(address);
  const begin = talksWith(url, task, timeoutMs);
  const open: Talk[] = [];

  async function actionsIn(reply: unknown): Promise<unknown> {
    if (map.fromServer) return map.fromServer(reply);
    if (isRecord(reply) && "actions" in reply) return reply.actions;
    throw new CallError(
      url,
      'the reply has no "actions". Give the policy map=FILE, with a function that finds them.',
    );
  }

  return {
    start() {
      let talk: Talk | undefined;
      return {
        async decide(observation, _, timing) {
          if (!talk) {
            if (open.length === OPEN_TALKS) await open.shift()?.end();
            talk = await begin();
            open.push(talk);
          }
          const { ask } = talk;
          const sent = map.toServer ? await map.toServer(observation, timing) : observation;
          if (map.toServer && !isRecord(sent))
            throw new InputError("The map must turn an observation into a dict, with the server's keys.");
          const reply = await stopwatch.over(() => ask(isRecord(sent) ? sent : { observation: sent }));
          const actions = await actionsIn(reply);
          const listed = withLists(actions);
          if (Array.isArray(listed) && listed.length === 0)
            throw new CallError(url, "the reply's actions are empty.");
          const decision = decisionOf(listed, idle);
          if (actions instanceof NdArray)
            for (const action of isChunk(decision) ? decision.actions : [decision])
              onAction?.(action, actions.dtype);
          return decision;
        },
      };
    },
  };
}
