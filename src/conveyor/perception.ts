import { createRandom } from "../engine/random.js";
import { type Defect, drawDefect, FAMILIES, type Part, type Production, partStream } from "./parts.js";

/** What the perception script reports of a part. */
export interface Sighting extends Part {
  readonly image: "clear" | "blurred";
}

/** One part at the camera. `truth` is for the teacher: a real policy has only `seen`. */
export interface Inspection {
  readonly truth: Part;
  readonly seen: Sighting;
}

const BLUR_CHANCE = 0.05;
const MISS_CHANCE: Readonly<Record<Defect["size"], number>> = { small: 0.1, medium: 0.03, large: 0.01 };
const FALSE_ALARM_CHANCE = 0.01;
/** How many times likelier misses and false alarms are in a blurred picture. */
const BLUR_FACTOR = 3;

/** A seed's endless series of parts, each with what the camera makes of it. */
export function inspectionStream(production: Production, seed: number): () => Inspection {
  const nextPart = partStream(production, seed);
  const random = createRandom(seed, "conveyor perception");
  return () => {
    const truth = nextPart();
    const blurred = random() < BLUR_CHANCE;
    const errorChance = truth.defect ? MISS_CHANCE[truth.defect.size] : FALSE_ALARM_CHANCE;
    let { defect } = truth;
    if (random() < errorChance * (blurred ? BLUR_FACTOR : 1)) {
      defect = defect ? null : { ...drawDefect(random), size: "small" };
    }
    if (defect && blurred) defect = { ...defect, severity: "unclear" };
    return { truth, seen: { family: truth.family, defect, image: blurred ? "blurred" : "clear" } };
  };
}

function write({ family, defect, image }: Sighting): string {
  const finding = defect
    ? `${defect.kind} | size ${defect.size} | location ${defect.location} | severity ${defect.severity}`
    : "none";
  return `part: family ${family} | defect ${finding} | image ${image}`;
}

// Nine sentences in ten are one of these, and a decider looks up a string that it has met without reading it again.
const USUAL = new Map(FAMILIES.map((family) => [family, write({ family, defect: null, image: "clear" })]));

/** "part: family housing | defect scratch | size small | location edge | severity minor | image clear". */
export function writeSentence({ seen }: Inspection): string {
  return (!seen.defect && seen.image === "clear" && USUAL.get(seen.family)) || write(seen);
}
