import type { SceneSummary } from "../../experiment/experiment.js";
import type { Result } from "../../run/result.js";
import type { FidelityFindings } from "../fidelity/check.js";
import type { LiveAnalysis } from "./findings.js";
import type { Calibration } from "./lanes.js";
import type { Prediction } from "./prediction.js";
export const CONTROLLER_ENGINE = "controller";

export interface LiveFindings extends SceneSummary, LiveAnalysis {
  /** Such as `twin`, `vizdoom 1.2.5`, or for a Python scene `controller`. */
  readonly engine: string;
  readonly runs: number;
  /** As many as were used. */
  readonly lanes: number;
  readonly calibration: Calibration | null;
  /** By label. Results before version 3 lack it. */
  readonly predictions?: Readonly<Record<string, Prediction>>;
  readonly fidelity: Omit<FidelityFindings, "warnings">;
  /** The gate's verdict. */
  readonly passed: boolean;
}

/** The split on the wall clock, with each arm's timing and the fidelity gate's verdict. */
export type LiveResult = LiveFindings & Result;
