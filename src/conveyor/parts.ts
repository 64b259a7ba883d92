import { createRandom, type Random, randomIndex } from "../engine/random.js";

export const FAMILIES = ["housing", "bracket", "cover", "gear", "shaft"] as const;

// Each feature's values, with their shares among defects.
const KINDS = { scratch: 0.3, stain: 0.15, dent: 0.2, burr: 0.15, crack: 0.1, omission: 0.1 };
const SEVERITIES = { minor: 0.5, major: 0.35, critical: 0.15 };
const SIZES = { small: 0.5, medium: 0.35, large: 0.15 };
const LOCATIONS = { edge: 0.4, face: 0.45, seal: 0.15 };

export type Family = (typeof FAMILIES)[number];
export type DefectKind = keyof typeof KINDS;

export interface Defect {
  readonly kind: DefectKind;
  /** Only a blurred picture makes it unclear. */
  readonly severity: keyof typeof SEVERITIES | "unclear";
  readonly size: keyof typeof SIZES;
  readonly location: keyof typeof LOCATIONS;
}

export interface Part {
  readonly family: Family;
  readonly defect: Defect | null;
}

/** What a line makes. */
export interface Production {
  readonly families: readonly Family[];
  readonly defectRate: number;
}

function draw<Value extends string>(shares: Record<Value, number>, random: Random): Value {
  const values = Object.keys(shares) as Value[];
  let rest = random();
  for (const value of values) {
    rest -= shares[value];
    if (rest < 0) return value;
  }
  return values[0];
}

export function drawDefect(random: Random): Defect {
  return {
    kind: draw(KINDS, random),
    severity: draw(SEVERITIES, random),
    size: draw(SIZES, random),
    location: draw(LOCATIONS, random),
  };
}

/** A seed's endless series of parts. */
export function partStream({ families, defectRate }: Production, seed: number): () => Part {
  const random = createRandom(seed, "conveyor parts");
  const sound = families.map((family): Part => ({ family, defect: null }));
  return () => {
    const part = sound[randomIndex(random, sound.length)];
    return random() < defectRate ? { family: part.family, defect: drawDefect(random) } : part;
  };
}
