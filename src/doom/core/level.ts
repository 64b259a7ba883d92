import { UNIT } from "./fixed.js";
import { Line } from "./line.js";

/** A grid cell is 128 units wide. */
const CELL_SHIFT = 23;
const CELL_WIDTH = 1 << CELL_SHIFT;

/** No body is wider. */
const MAX_RADIUS = 32 * UNIT;

/** A wall's ends in units, and the cells that list it as "column,row column,row". The room is on its right. */
export type WallPlan = readonly [
  x1: number,
  y1: number,
  x2: number,
  y2: number,
  cells: string,
  kind?: "rail",
];

export class Wall {
  readonly line: Line;
  /** A rail stops bodies, but not sight or bullets. */
  readonly isRail: boolean;
  readonly west: number;
  readonly east: number;
  readonly south: number;
  readonly north: number;

  constructor(plan: WallPlan) {
    const [x1, y1, x2, y2] = [plan[0], plan[1], plan[2], plan[3]].map((units) => (units * UNIT) | 0);
    this.line = new Line().set(x1, y1, x2 - x1, y2 - y1);
    this.isRail = plan[5] === "rail";
    this.west = Math.min(x1, x2);
    this.east = Math.max(x1, x2);
    this.south = Math.min(y1, y2);
    this.north = Math.max(y1, y2);
  }

  /** Whether a square overlaps the wall's bounding rectangle. */
  isNear(x: number, y: number, radius: number): boolean {
    return (
      x + radius > this.west && x - radius < this.east && y + radius > this.south && y - radius < this.north
    );
  }

  blocks(x: number, y: number, radius: number): boolean {
    if (!this.isNear(x, y, radius)) return false;
    const { line } = this;
    if (line.dx === 0 || line.dy === 0) return true;
    const across = line.dx > 0 === line.dy > 0 ? radius : -radius;
    return line.hasOnLeft(x - across, y + radius) !== line.hasOnLeft(x + across, y - radius);
  }
}

export interface Cell {
  readonly column: number;
  readonly row: number;
  /** The walls that a ray considers here. */
  readonly walls: readonly Wall[];
  /** Every wall that could block a body whose centre is here. */
  readonly nearWalls: readonly Wall[];
}

/** A scene's walls, and the grid that finds them. */
export class Level {
  readonly walls: readonly Wall[];
  readonly originX: number;
  readonly originY: number;
  private readonly columns: number;
  private readonly rows: number;
  private readonly cells: readonly Cell[];

  constructor(plans: readonly WallPlan[]) {
    const walls = plans.map((plan) => new Wall(plan));
    this.walls = walls;
    this.originX = Math.min(...walls.map((wall) => wall.west)) & -UNIT;
    this.originY = Math.min(...walls.map((wall) => wall.south)) & -UNIT;
    this.columns = this.column(Math.max(...walls.map((wall) => wall.east))) + 1;
    this.rows = this.row(Math.max(...walls.map((wall) => wall.north))) + 1;
    this.cells = Array.from({ length: this.columns * this.rows }, (_, index) => {
      const column = index % this.columns;
      const row = (index / this.columns) | 0;
      // With no fraction on the way, since V8 would then compile `isNear` for doubles.
      const centreX = this.originX + column * CELL_WIDTH + (CELL_WIDTH >> 1);
      const centreY = this.originY + row * CELL_WIDTH + (CELL_WIDTH >> 1);
      return {
        column,
        row,
        walls: walls.filter((_, wall) => plans[wall][4].split(" ").includes(`${column},${row}`)),
        nearWalls: walls.filter((wall) => wall.isNear(centreX, centreY, (CELL_WIDTH >> 1) + MAX_RADIUS)),
      };
    });
  }

  column(x: number): number {
    return (x - this.originX) >> CELL_SHIFT;
  }

  row(y: number): number {
    return (y - this.originY) >> CELL_SHIFT;
  }

  /** Undefined outside the grid. */
  cell(column: number, row: number): Cell | undefined {
    const inside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return inside ? this.cells[row * this.columns + column] : undefined;
  }

  /** How far east a ray's start moves, so as not to lie on a border between columns. */
  nudgeX(x: number): number {
    return (x - this.originX) & (CELL_WIDTH - 1) ? 0 : UNIT;
  }

  nudgeY(y: number): number {
    return (y - this.originY) & (CELL_WIDTH - 1) ? 0 : UNIT;
  }

  /** Whether a wall or a rail keeps a square from standing here. */
  blocks(x: number, y: number, radius: number): boolean {
    const walls = this.cell(this.column(x), this.row(y))?.nearWalls ?? this.walls;
    for (let index = 0; index < walls.length; index++) if (walls[index].blocks(x, y, radius)) return true;
    return false;
  }
}
