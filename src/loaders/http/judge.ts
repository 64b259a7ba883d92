import { z } from "zod";
import type { Judge } from "../../switch/thinker.js";
import { API_KEY_VARIABLE, CallError, endpointOf, postJson } from "./client.js";
import { DEFAULT_MODEL, SYSTEM_ONE_PATH } from "./system-one.js";

// The learned trigger: a System One server is asked whether the actor is in trouble.
const TIMEOUT_MS = 2000;
const QUESTION = { type: "noul", instructions: "Is the agent stuck, or making a mistake?" };
const reply = z.object({ answers: z.object({ stuck: z.object({ noul: z.number().min(0).max(1) }) }) });

/** A failed call is no answer, and so no reason to think. */
export function urlJudge(address: string, model = DEFAULT_MODEL): Judge {
  const endpoint = endpointOf(address, SYSTEM_ONE_PATH);
  return async (state) => {
    const body = JSON.stringify({ model, state, questions: { stuck: QUESTION } });
    try {
      const { answers } = await postJson(endpoint, body, reply, {
        timeoutMs: TIMEOUT_MS,
        keyVariable: API_KEY_VARIABLE,
      });
      return { yesChance: answers.stuck.noul };
    } catch (error) {
      if (error instanceof CallError) return { error: error.message };
      throw error;
    }
  };
}
