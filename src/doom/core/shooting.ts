import { bearing, cos, sin } from "./angles.js";
import type { Actor } from "./body.js";
import { mul, UNIT } from "./fixed.js";
import type { Surroundings } from "./surroundings.js";

const BODY_HEIGHT = 56 * UNIT;
const MUZZLE_HEIGHT = 36 * UNIT;
/** 35°. */
const MAX_PITCH = 417566240;

/** The pitch, positive downward, at the middle of the first body in that direction. Undefined without one. */
export function aim(
  world: Surroundings,
  attacker: Actor,
  direction: number,
  range: number,
): number | undefined {
  const units = range >> 16;
  const ray = world.ray.castTo(attacker.x, attacker.y, units * cos(direction), units * sin(direction));
  if (!ray.firstVictim(world.actors, attacker)) return undefined;
  const distance = mul(range, ray.fraction);
  const upper = Math.max(-bearing(distance, BODY_HEIGHT - MUZZLE_HEIGHT), -MAX_PITCH);
  const lower = Math.min(-bearing(distance, -MUZZLE_HEIGHT), MAX_PITCH);
  return ((upper / 2) | 0) + ((lower / 2) | 0);
}

/** Damages the body that the shot hits, if any, and returns it. */
export function shoot(
  world: Surroundings,
  attacker: Actor,
  direction: number,
  pitch: number,
  range: number,
  damage: number,
): Actor | undefined {
  const dx = mul(mul(cos(pitch), cos(direction)), range);
  const dy = mul(mul(cos(pitch), sin(direction)), range);
  const ray = world.ray.castAlong(attacker.x, attacker.y, dx, dy);
  const victim = ray.firstVictim(world.actors, attacker);
  // A shot never rises, so one that passes under the first body passes under all the others too.
  if (!victim || MUZZLE_HEIGHT + mul(-sin(pitch), mul(range, ray.fraction)) < 0) return undefined;
  victim.takeDamage(attacker, damage);
  return victim;
}
