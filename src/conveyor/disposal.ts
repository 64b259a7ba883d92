import type { Candidate } from "../engine/scene.js";
import type { Defect, DefectKind, Part } from "./parts.js";

export const BINS = ["surface", "shape", "fracture", "assembly"] as const;

/** What the diverter does with a part. */
export type Disposal = "pass" | "rework" | "escalate" | `reject-${(typeof BINS)[number]}`;

/** The rejection that puts each kind of defect in its bin. */
export const REJECTION_OF: Readonly<Record<DefectKind, Disposal>> = {
  scratch: "reject-surface",
  stain: "reject-surface",
  dent: "reject-shape",
  burr: "reject-shape",
  crack: "reject-fracture",
  omission: "reject-assembly",
};

const DESCRIPTIONS: Readonly<Record<Disposal, string>> = {
  pass: "PASS: no defect, send the part to packing",
  "reject-surface": "REJECT to the surface bin: scratch or stain",
  "reject-shape": "REJECT to the shape bin: dent or burr",
  "reject-fracture": "REJECT to the fracture bin: crack",
  "reject-assembly": "REJECT to the assembly bin: omission",
  rework: "REWORK: a minor defect that can be mended",
  escalate: "ESCALATE: a person inspects the part",
};

export const DISPOSALS: readonly Candidate<Disposal>[] = Object.entries(DESCRIPTIONS).map(
  ([name, description]) => ({ name, description, action: name as Disposal }),
);

export function isBeyondRepair({ kind, severity }: Defect): boolean {
  return kind === "crack" || kind === "omission" || severity === "critical";
}

/** The teacher's disposal table. The first rule that applies decides. */
export function disposalOf({ family, defect }: Part): Disposal {
  if (!defect) return "pass";
  if (isBeyondRepair(defect)) return REJECTION_OF[defect.kind];
  if (defect.severity === "unclear" || defect.location === "seal") return "escalate";
  if (defect.severity === "major" || defect.size === "large") return REJECTION_OF[defect.kind];
  return family === "gear" || family === "shaft" ? "escalate" : "rework";
}
