// The user's file that stands between a scene and a policy server.

import { InputError } from "../../io/input-error.js";
import type { Machine } from "../machine.js";
import { bridgeFor, PYTHON_FILE, SCRIPT_FILE, type SceneSpec } from "../scenes.js";
import type { Stopwatch } from "../stopwatch.js";
import type { ServerMap } from "./policy.js";

async function loadScriptMap(path: string, stopwatch: Stopwatch): Promise<ServerMap> {
  const [{ loadModule }, { POLICY, watch }] = await Promise.all([
    import("../script/module.js"),
    import("../script/watch.js"),
  ]);
  const watched = (found: unknown): ServerMap["toServer"] =>
    typeof found === "function"
      ? (...given) => stopwatch.over(() => watch.call(POLICY, () => found(...given)))
      : undefined;
  return loadModule(path, ({ toServer, fromServer }) => ({
    toServer: watched(toServer),
    fromServer: watched(fromServer),
  }));
}

export async function loadMap(
  path: string,
  scene: SceneSpec,
  machine: Machine,
  stopwatch: Stopwatch,
): Promise<ServerMap> {
  const isPython = PYTHON_FILE.test(path);
  if (!isPython && !SCRIPT_FILE.test(path))
    throw new InputError(`map= takes a .py, .ts or .js file, but found ${path}.`);
  const map = isPython
    ? await (await bridgeFor(scene, machine)).loadMap(path, stopwatch)
    : await loadScriptMap(path, stopwatch);
  if (map.toServer || map.fromServer) return map;
  const [to, from] = isPython ? ["to_server", "from_server"] : ["toServer", "fromServer"];
  throw new InputError(`${path} defines neither ${to}(observation) nor ${from}(reply).`);
}
