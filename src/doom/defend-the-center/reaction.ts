import { toDegrees } from "../core/angles.js";
import type { Monster } from "../core/monster.js";
import type { World } from "../core/world.js";
import { isInView, offsetDegrees } from "./view.js";

const AIMED_DEGREES = 6;

/**
 * Times the reaction to a lone enemy: from the first tick on which it alone is in view, to the first shot aimed
 * within 6° of it. A spell that ends without such a shot is not counted.
 */
export class ReactionTimer {
  reactions = 0;
  totalTicks = 0;
  private loneEnemy: Monster | undefined;
  private loneSince = 0;
  private hasReacted = false;

  constructor(private readonly world: World) {}

  /** Forgets what was in view before now. */
  restart(): void {
    this.loneEnemy = undefined;
    this.watch();
  }

  /** Looks at the state at the end of a tic. */
  watch(): void {
    const enemy = this.findLoneEnemy();
    if (enemy === this.loneEnemy) return;
    this.loneEnemy = enemy;
    this.loneSince = this.world.tick;
    this.hasReacted = false;
  }

  noteShot(): void {
    const { player, tick } = this.world;
    const enemy = this.loneEnemy;
    if (!enemy || this.hasReacted) return;
    const offset = offsetDegrees(enemy.x - player.x, enemy.y - player.y, toDegrees(player.angle));
    if (Math.abs(offset) > AIMED_DEGREES) return;
    this.hasReacted = true;
    this.reactions++;
    this.totalTicks += tick - this.loneSince;
  }

  private findLoneEnemy(): Monster | undefined {
    const { player, monsters } = this.world;
    const angleDegrees = toDegrees(player.angle);
    let found: Monster | undefined;
    for (let index = 0; index < monsters.length; index++) {
      const monster = monsters[index];
      if (!isInView(monster.x - player.x, monster.y - player.y, angleDegrees)) continue;
      if (found) return undefined;
      found = monster;
    }
    return found;
  }
}
