import { existsSync } from "node:fs";
import { packagePath } from "../io/files.js";

/** A scene as the user named it. The settings stand in for what a Gymnasium environment does not state. */
export interface SceneSpec {
  /** A bundled name, `gym:ID` or a file. */
  readonly name: string;
  /** Such as `20ms` or `50Hz`. */
  readonly tick?: string;
  /** An action in JSON. */
  readonly idle?: string;
  readonly lag?: number;
}

/** One policy as the user named it. */
export interface PolicySpec {
  /** A bundled name, a file or a URL. */
  readonly source: string;
  /** Ticks for which each decision is held. */
  readonly hold?: number;
  /** Ticks by which each decision is stale. */
  readonly stale?: number;
  /** The model to ask a server for. */
  readonly model?: string;
}

export const DEFAULT_SCENE = "defend-the-center";

const BUNDLED_DECIDERS = ["original", "ranked", "dagger"];

export function isUrl(source: string): boolean {
  return /^https?:\/\//i.test(source);
}

/** Whether this is a plain name, such as a bundled scene or policy has, and no path or URL. */
export function isName(source: string): boolean {
  return /^[\w-]+$/.test(source);
}

/** Whether a scene's or policy's name stands for users' code, which may load anything and keep state. */
export function isCode(source: string): boolean {
  return !isUrl(source) && /^gym:|\.(py|[cm]?[jt]s)$/i.test(source);
}

/** The file that a scene's or policy's name points to, if it is one. */
export function fileOf(source: string): string | undefined {
  return isName(source) || isUrl(source) || source.startsWith("gym:") ? undefined : source;
}

/** Where a scene's bundled model of this name is, if there is one. */
export function bundledModelPath(scene: string, name: string): string | undefined {
  const path = packagePath(`models/${scene}/${name}.safetensors`);
  return isName(scene) && isName(name) && existsSync(path) ? path : undefined;
}

export function bundledDeciders(scene: string): string[] {
  return BUNDLED_DECIDERS.filter((name) => bundledModelPath(scene, name));
}
