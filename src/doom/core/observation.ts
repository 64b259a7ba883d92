/** A living monster, at a position in map units. */
export interface DoomMonster {
  name: string;
  x: number;
  y: number;
}

/** What ViZDoom's API gives, in its units. x grows eastward and y northward. */
export interface DoomObservation {
  /** The episode time. */
  tic: number;
  x: number;
  y: number;
  /** From 0 to 360, anticlockwise from east. */
  angleDegrees: number;
  health: number;
  /** Bullets, whichever weapon is in hand. */
  ammo: number;
  /** Whether the weapon can start firing. */
  ready: boolean;
  /** In no particular order. */
  monsters: DoomMonster[];
}

function squaredDistance(player: DoomObservation, monster: DoomMonster): number {
  const dx = monster.x - player.x;
  const dy = monster.y - player.y;
  return dx * dx + dy * dy;
}

export function distanceTo(player: DoomObservation, monster: DoomMonster): number {
  return Math.sqrt(squaredDistance(player, monster));
}

/** A tie goes to the monster further north and then further east, so that the list's order never matters. */
export function isNearer(player: DoomObservation, monster: DoomMonster, other: DoomMonster): boolean {
  const difference = squaredDistance(player, monster) - squaredDistance(player, other);
  if (difference !== 0) return difference < 0;
  return monster.y === other.y ? monster.x > other.x : monster.y > other.y;
}
