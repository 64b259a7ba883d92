import { z } from "zod";
import { COMMAND_SCENES } from "../../doom/commands/scenes.js";
import type { Experiment } from "../../experiment/experiment.js";
import { inspectInputs } from "../../experiment/inspect.js";
import { InputError, option } from "../../io/input-error.js";
import { parseShare } from "../../io/quantities.js";
import { parsePolicy } from "../../loaders/arms.js";
import { lacksScheme, type PolicySpec } from "../../loaders/policies.js";
import type { ThinkerSpec } from "../../loaders/thinkers.js";
import { parseTimeoutMs } from "../../run/context.js";
import { flag, switchFlag, textFlag } from "../../run/options.js";
import { hashFiles, type Plan } from "../../run/result.js";
import type { Session } from "../../run/session.js";

export const ORACLE = "oracle";
/** Reasoning to the limit of tokens takes about two minutes on one graphics card. */
const DEFAULT_TIMEOUT = "180s";
export const KEY_NOTE =
  "A chat server's API key is read from TICKGAP_THINKER_API_KEY, and an actor's from TICKGAP_API_KEY.";

export const thinkerOptions = z.strictObject({
  thinker: textFlag(
    "<thinker>",
    "oracle (the default), a chat server as URL[,model=NAME][,effort=low], a slow policy, or a file of earlier replies",
  ),
  errorRate: flag(
    "<share>",
    "how often the oracle picks a wrong option (default: 0%)",
    z.union([z.string(), z.number()]).optional(),
  ),
  reasoning: switchFlag("let the chat model reason before it replies"),
  thinkerTimeout: textFlag(
    "<time>",
    `the longest that one call of the chat server may take (default: ${DEFAULT_TIMEOUT})`,
  ),
});

/** The thinker that the options name. `teacher` is the policy that the oracle answers as. */
export function thinkerOf(
  { thinker = ORACLE, errorRate, reasoning, thinkerTimeout }: z.output<typeof thinkerOptions>,
  teacher: PolicySpec | undefined,
): ThinkerSpec {
  if (thinker === ORACLE) {
    if (reasoning || thinkerTimeout)
      throw new InputError(
        "--reasoning and --thinker-timeout are for a chat server, and the thinker is the oracle.",
      );
    if (!teacher)
      throw new InputError("The oracle answers as the teacher, and the scene has none. Give --teacher.");
    return {
      kind: "oracle",
      policy: teacher,
      errorRate: parseShare(String(errorRate ?? 0), option("errorRate")),
    };
  }
  if (errorRate !== undefined)
    throw new InputError("--error-rate is the oracle's, and --thinker names another thinker.");
  const policy = parsePolicy(thinker);
  const { loader, source, model } = policy;
  if (lacksScheme(source))
    throw new InputError(
      `expected oracle, a URL that starts with http:// or https://, or a file, but found "${source}".`,
      option("thinker"),
    );
  if (loader === "model" && !/\.safetensors$/i.test(source)) return { kind: "replay", path: thinker };
  if (loader !== "server") return { kind: "policy", policy };
  if (!URL.canParse(source)) throw new InputError(`"${source}" is not a valid URL.`, option("thinker"));
  const timeoutMs = parseTimeoutMs(thinkerTimeout ?? DEFAULT_TIMEOUT, option("thinkerTimeout"));
  if (policy.prompt !== undefined)
    throw new InputError(
      "prompt= is for a policy. A thinker reads the scene's instructions.",
      option("thinker"),
    );
  return { kind: "chat", url: source, model, effort: policy.effort, reasoning, timeoutMs };
}

/** The scene that `switch` and `deferral` play for a name: a Doom scene stands for its form with commands. */
export function commandSceneName(name: string): string {
  return Object.hasOwn(COMMAND_SCENES, `${name}-commands`) ? `${name}-commands` : name;
}

/** Loads a thinker that is a policy, and gives the hashes of its files. */
export async function filesOfThinker(
  session: Session,
  { setup }: Experiment,
  thinker: ThinkerSpec,
): Promise<Plan["files"]> {
  if (thinker.kind !== "policy") return {};
  const { paths } = await inspectInputs(session, {
    scene: setup.scene,
    policies: [[thinker.policy, option("thinker")]],
    schedules: [],
  });
  return hashFiles(paths);
}
