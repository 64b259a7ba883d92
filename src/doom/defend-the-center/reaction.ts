import { cos, sin, toDegrees } from "../core/angles.js";
import { toUnits } from "../core/fixed.js";
import type { Monster } from "../core/monster.js";
import type { World } from "../core/world.js";
import { clearanceInView, View } from "./view.js";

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
  private readonly view = new View();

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
    const { tick } = this.world;
    const enemy = this.loneEnemy;
    if (!enemy || this.hasReacted) return;
    if (Math.abs(this.playersView().offsetDegrees(enemy)) > AIMED_DEGREES) return;
    this.hasReacted = true;
    this.reactions++;
    this.totalTicks += tick - this.loneSince;
  }

  private playersView(): View {
    const { player } = this.world;
    this.view.moveTo(player, toDegrees(player.angle));
    return this.view;
  }

  private findLoneEnemy(): Monster | undefined {
    const { player, monsters } = this.world;
    const { x, y, angle } = player;
    const forwardX = toUnits(cos(angle));
    const forwardY = toUnits(sin(angle));
    let found: Monster | undefined;
    for (let index = 0; index < monsters.length; index++) {
      const monster = monsters[index];
      const clearance = clearanceInView(monster.x - x, monster.y - y, forwardX, forwardY);
      if (clearance < 0 || (clearance === 0 && !this.playersView().contains(monster))) continue;
      if (found !== undefined) return undefined;
      found = monster;
    }
    return found;
  }
}
