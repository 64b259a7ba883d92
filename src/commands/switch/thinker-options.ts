import { z } from "zod";
import { COMMAND_SCENES } from "../../doom/commands/scenes.js";
import type { Experiment } from "../../experiment/experiment.js";
import { InputError, option } from "../../io/input-error.js";
import { parseShare } from "../../io/quantities.js";
import { parsePolicy } from "../../loaders/arms.js";
import { lacksScheme, type PolicySpec } from "../../loaders/policies.js";
import type { ThinkerSpec } from "../../loaders/thinkers.js";
import { parseTimeoutMs } from "../../run/context.js";
import { flag, switchFlag, textFlag } from "../../run/options.js";

export const ORACLE = "oracle";
/** Reasoning to the limit of tokens takes about two minutes on one graphics card. */
const DEFAULT_TIMEOUT = "180s";
export const KEY_NOTE =
  "A chat server's API key is read from TICKGAP_THINKER_API_KEY, and an actor's from TICKGAP_API_KEY.";

export const thinkerOptions = z.strictObject({
  thinker: textFlag(
    "<thinker>",
    "oracle (the default), a chat server as URL[,model=NAME], or a file of its replies",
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
  const { loader, source, model } = parsePolicy(thinker);
  if (loader === "bundled" || lacksScheme(source))
    throw new InputError(
      `expected oracle, a URL that starts with http:// or https://, or a file, but found "${source}".`,
      option("thinker"),
    );
  if (loader !== "server") return { kind: "replay", path: thinker };
  if (!URL.canParse(source)) throw new InputError(`"${source}" is not a valid URL.`, option("thinker"));
  const timeoutMs = parseTimeoutMs(thinkerTimeout ?? DEFAULT_TIMEOUT, option("thinkerTimeout"));
  return { kind: "chat", url: source, model, reasoning, timeoutMs };
}

/** The scene that `switch` and `deferral` play for a name: a Doom scene stands for its form with commands. */
export function commandSceneName(name: string): string {
  return Object.hasOwn(COMMAND_SCENES, `${name}-commands`) ? `${name}-commands` : name;
}

/** How long a game lasts. A scene that takes no commands is refused. */
export function gameMsOf({ setup, facts }: Experiment): number {
  if (facts.gameMs !== null) return facts.gameMs;
  throw new InputError(
    `${setup.scene.name} takes no commands. An actor and a thinker need a scene with candidates, a sentence and commands, ` +
      `such as ${Object.keys(COMMAND_SCENES).join(" or ")}.`,
  );
}
