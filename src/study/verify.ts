import { bundledTracePaths, type TraceMismatch, verifyTraceFile } from "../doom/verify.js";
import { sum } from "../stats/moments.js";

/** How many traces replay exactly, and where the others first differ. */
export interface VerifyResult {
  readonly passed: boolean;
  readonly episodes: number;
  readonly exact: number;
  /** The first field that differs in each other episode. */
  readonly mismatches: readonly (TraceMismatch & { readonly file: string })[];
}

/** Replays trace files on the Doom scenes and compares every recorded state. The default is the bundled traces. */
export function verify(files: readonly string[] = []): VerifyResult {
  const checks = (files.length > 0 ? files : bundledTracePaths()).map((file) => ({
    file,
    ...verifyTraceFile(file),
  }));
  const mismatches = checks.flatMap(({ file, mismatches }) =>
    mismatches.map((mismatch) => ({ file, ...mismatch })),
  );
  const episodes = sum(checks.map((check) => check.episodes));
  return { passed: mismatches.length === 0, episodes, exact: episodes - mismatches.length, mismatches };
}
