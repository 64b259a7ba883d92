import { mul, UNIT } from "./fixed.js";
import type { Wall } from "./level.js";
import { Line } from "./line.js";
import { NOT_MET } from "./ray.js";
import type { Surroundings } from "./surroundings.js";

const MAX_STRIDE = 15 * UNIT;
/** The fraction of its move by which a slide stops short of the wall. */
const WALL_GAP = 2048;

/** Moves the player by its velocity, in several parts if it is fast. */
export function movePlayer(world: Surroundings): void {
  const { player } = world;
  const speed = Math.max(Math.abs(player.vx), Math.abs(player.vy));
  const parts = speed <= MAX_STRIDE ? 1 : 1 + ((speed / MAX_STRIDE) | 0);
  let startX = player.x;
  let startY = player.y;
  for (let part = 1; part <= parts; part++) {
    const obstacle = tryMoveTo(
      world,
      startX + share(player.vx, part, parts),
      startY + share(player.vy, part, parts),
    );
    if (obstacle === "none") continue;
    const strideX = share(player.vx, 1, parts);
    const strideY = share(player.vy, 1, parts);
    if (obstacle === "body") {
      if (tryMoveBy(world, 0, strideY)) player.vx = 0;
      else if (tryMoveBy(world, strideX, 0)) player.vy = 0;
      else player.stop();
      return;
    }
    slide(world, strideX, strideY, parts);
    if (!player.isMoving) return;
    startX = player.x - share(player.vx, part, parts);
    startY = player.y - share(player.vy, part, parts);
  }
}

function share(velocity: number, part: number, parts: number): number {
  return part === parts ? velocity : ((velocity * part) / parts) | 0;
}

/** Jumps to the destination if it is free, and says what was in the way. */
function tryMoveTo(world: Surroundings, x: number, y: number): "none" | "body" | "wall" {
  const { player, monsters } = world;
  for (let index = 0; index < monsters.length; index++) {
    if (monsters[index].overlaps(x, y, player.radius) && monsters[index].isAlive) return "body";
  }
  world.touchItems(x, y);
  if (world.level.blocks(x, y, player.radius)) return "wall";
  world.place(player, x, y);
  return "none";
}

function tryMoveBy(world: Surroundings, dx: number, dy: number): boolean {
  return tryMoveTo(world, world.player.x + dx, world.player.y + dy) === "none";
}

/** Closes in on the wall that is in the way, and spends the rest of the stride along it. */
function slide(world: Surroundings, strideX: number, strideY: number, parts: number): void {
  const { player, ray } = world;
  let dx = strideX;
  let dy = strideY;
  for (let round = 0; round < 2; round++) {
    // look ahead from the leading corner, and then from its two neighbours
    const leadX = dx > 0 ? player.radius : -player.radius;
    const leadY = dy > 0 ? player.radius : -player.radius;
    let wall: Wall | undefined;
    let fraction = NOT_MET;
    for (let corner = 0; corner < 3; corner++) {
      const x = player.x + (corner === 1 ? -leadX : leadX);
      const y = player.y + (corner === 2 ? -leadY : leadY);
      const met = ray.castTo(x, y, dx, dy).firstWallFacing(player);
      if (ray.fraction < fraction) {
        fraction = ray.fraction;
        wall = met;
      }
    }
    if (!wall) break;

    const approach = fraction - WALL_GAP;
    if (approach > 0 && !tryMoveBy(world, mul(dx, approach), mul(dy, approach))) break;
    if (fraction === UNIT) return;

    dx = mul(dx, UNIT - fraction);
    dy = mul(dy, UNIT - fraction);
    const glide = deflect(new Line().set(player.x, player.y, dx, dy), wall.line);
    player.vx = parts * glide.dx;
    player.vy = parts * glide.dy;
    if (tryMoveBy(world, glide.dx, glide.dy)) return;
  }
  if (!tryMoveBy(world, 0, dy)) tryMoveBy(world, dx, 0);
}

/** The part of a move that runs along a wall. */
function deflect(move: Line, wall: Line): Line {
  const { x, y } = move;
  if (wall.dx === 0) return move.set(x, y, 0, move.dy);
  if (wall.dy === 0) return move.set(x, y, move.dx, 0);
  const normal = new Line().set(x, y, wall.dy, -wall.dx);
  // Big integers, because the products can pass a double's 53 bits.
  const alongWall = BigInt((wall.fractionTo(move) - wall.fractionTo(normal)) | 0);
  const toWall = BigInt(move.fractionTo(wall));
  if (toWall === 0n) return move.set(x, y, 0, 0);
  const scale = (component: number): number =>
    Number(BigInt.asIntN(32, (alongWall * BigInt(component)) / toWall)) | 0;
  return move.set(x, y, scale(wall.dx), scale(wall.dy));
}
