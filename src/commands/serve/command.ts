import { once } from "node:events";
import { z } from "zod";
import { sceneOptions } from "../../experiment/options.js";
import { InputError, option } from "../../io/input-error.js";
import { type DeciderServer, serveDecider } from "../../live/decider-server.js";
import { bundledDeciders, bundledModelPath } from "../../loaders/bundled.js";
import { policyFile, policySpec } from "../../loaders/policies.js";
import { flag, parseOptions, textFlag, wholeFlag } from "../../run/options.js";
import type { Service } from "../command.js";

const serveOptions = z.strictObject({
  policy: textFlag("<decider>", "a bundled decider or a model file").default("original"),
  scene: flag("<name>", "whose bundled decider is meant", sceneOptions.shape.scene),
  host: flag(
    "<address>",
    "the address to listen on",
    z.string().trim().min(1, "expected an address").default("127.0.0.1"),
  ),
  port: wholeFlag("<number>", "0 takes any free port", 0, 65_535).default(8080),
});
export type ServeOptions = z.input<typeof serveOptions>;

/** Serves a decider at `POST /v1/systemone` until it is closed. */
export async function serve(options: ServeOptions = {}): Promise<DeciderServer> {
  const { policy, scene, host, port } = parseOptions(serveOptions, options);
  const path = policyFile(policySpec(policy)) ?? bundledModelPath(scene, policy);
  if (path !== undefined) return serveDecider(path, host, port);
  const names = bundledDeciders(scene).join(", ") || "none";
  throw new InputError(
    `"${policy}" is no decider. Give a model file, or a bundled one: ${scene} has ${names}.`,
    option("policy"),
  );
}

export const command: Service<ServeOptions> = {
  options: serveOptions,
  context: [],
  note: "It prints its URL, and runs until it is interrupted. It asks for no API key.",
  examples: ["tickgap serve --policy original --port 0"],
  announces: true,
  async serve(options, { signal }, announce) {
    const { url, model, close } = await serve(options);
    announce(`Serving ${model} at ${url}`, { url, model });
    if (!signal.aborted) await once(signal, "abort");
    await close();
  },
};
