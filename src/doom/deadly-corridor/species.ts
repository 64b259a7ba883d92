import { UNIT } from "../core/fixed.js";
import type { Species } from "../core/monster.js";
import { streamKey } from "../core/stream.js";
import { CHAINGUN_LOOT, CLIP_LOOT, type Loot, SHOTGUN_LOOT } from "./drops.js";

export interface GunnerSpecies extends Species {
  readonly fullHealth: number;
  /** The key of the stream that its bullets draw on. */
  readonly bulletKey: number;
  readonly volleyBullets: number;
  readonly afterVolley: "chase" | "secondVolley";
  readonly afterVolleyTics: number;
  /** Its chance to flinch when hit, out of 256. */
  readonly flinchLimit: number;
  readonly loot: Loot;
  /** From the drop until its corpse has settled. */
  readonly settleTics: number;
}

const BUILD = { radius: 20 * UNIT, mass: 100 };

export const ZOMBIEMAN: GunnerSpecies = {
  name: "Zombieman",
  ...BUILD,
  strideTics: 4,
  fullHealth: 20,
  bulletKey: streamKey("PosAttack"),
  volleyBullets: 1,
  afterVolley: "chase",
  afterVolleyTics: 16,
  flinchLimit: 200,
  loot: CLIP_LOOT,
  settleTics: 10,
};

export const SHOTGUN_GUY: GunnerSpecies = {
  name: "ShotgunGuy",
  ...BUILD,
  strideTics: 3,
  fullHealth: 30,
  bulletKey: streamKey("SPosAttack"),
  volleyBullets: 3,
  afterVolley: "chase",
  afterVolleyTics: 20,
  flinchLimit: 170,
  loot: SHOTGUN_LOOT,
  settleTics: 10,
};

export const CHAINGUN_GUY: GunnerSpecies = {
  name: "ChaingunGuy",
  ...BUILD,
  strideTics: 3,
  fullHealth: 70,
  bulletKey: streamKey("CPosAttack"),
  volleyBullets: 1,
  afterVolley: "secondVolley",
  afterVolleyTics: 4,
  flinchLimit: 170,
  loot: CHAINGUN_LOOT,
  settleTics: 20,
};
