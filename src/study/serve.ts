import { z } from "zod";
import { bundledDeciders, bundledModelPath, fileOf } from "../catalog/specs.js";
import { type DeciderServer, serveDecider } from "../http/server.js";
import { InputError } from "../io/input-error.js";
import { sceneOptions } from "./experiment/options.js";
import { parseOptions, wholeOption } from "./run/options.js";

/** Which decider `serve` answers with, and where it listens. */
export interface ServeOptions {
  /** A bundled decider's name or a model file. The default is `original`. */
  readonly policy?: string;
  /** Whose bundled decider is meant. The default is `defend-the-center`. */
  readonly scene?: string;
  /** The address to listen on. The default is `127.0.0.1`. */
  readonly host?: string;
  /** The default is 8080, and 0 takes any free one. */
  readonly port?: number;
}

const serveOptions = z.strictObject({
  policy: z.string().min(1).default("original"),
  scene: sceneOptions.shape.scene,
  host: z.string().trim().min(1, "expected an address").default("127.0.0.1"),
  port: wholeOption(0, 65_535).default(8080),
});

/** Serves a decider at `POST /v1/systemone` until it is closed. */
export async function serve(options: ServeOptions = {}): Promise<DeciderServer> {
  const { policy, scene, host, port } = parseOptions(serveOptions, options);
  const path = fileOf(policy) ?? bundledModelPath(scene, policy);
  if (path === undefined) {
    const names = bundledDeciders(scene).join(", ") || "none";
    throw new InputError(
      `--policy: "${policy}" is no decider. Give a model file, or a bundled one: ${scene} has ${names}.`,
    );
  }
  return serveDecider(path, host, port);
}
