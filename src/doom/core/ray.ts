import type { Actor, Body } from "./body.js";
import { div, mul, UNIT } from "./fixed.js";
import type { Cell, Level, Wall } from "./level.js";
import { Line } from "./line.js";

/** A fraction beyond a ray's end. */
export const NOT_MET = UNIT + 1;

const SHORT_RAY = 16 * UNIT;
const MAX_WALK_ROUNDS = 100;

/** The edges of a square of radius 1 (north, east, south, west), each with the outside on its right. */
const EDGES = [
  new Line().set(1, 1, -2, 0),
  new Line().set(1, -1, 0, 2),
  new Line().set(-1, -1, 2, 0),
  new Line().set(-1, 1, 0, -2),
];

/** Finds what lies along a line. It considers only the cells it visits, which is part of the engine's behaviour. */
export class Ray {
  /** Where the latest search met what it returned. */
  fraction = NOT_MET;
  private readonly line = new Line();
  private readonly edge = new Line();
  private readonly cells: Cell[] = [];
  private cellCount = 0;

  constructor(private readonly level: Level) {}

  /** Casts a ray that keeps its vector if its start is nudged off a cell border, as shots do. */
  castAlong(x: number, y: number, dx: number, dy: number): this {
    this.line.set(x + this.level.nudgeX(x), y + this.level.nudgeY(y), dx, dy);
    return this;
  }

  /** Casts a ray that keeps its end instead, as slides and aiming do. */
  castTo(x: number, y: number, dx: number, dy: number): this {
    return this.castAlong(x, y, dx - this.level.nudgeX(x), dy - this.level.nudgeY(y));
  }

  /** The first wall or rail that has `body` on its right. */
  firstWallFacing(body: Body): Wall | undefined {
    let first: Wall | undefined;
    this.fraction = NOT_MET;
    this.walkGrid();
    for (let index = 0; index < this.cellCount; index++) {
      for (const wall of this.cells[index].walls) {
        const fraction = this.meetWall(wall.line);
        if (fraction < this.fraction && !wall.line.hasOnLeft(body.x, body.y)) {
          this.fraction = fraction;
          first = wall;
        }
      }
    }
    return first;
  }

  /** The first of the living actors other than the attacker, unless a wall comes before it. */
  firstVictim(actors: readonly Actor[], attacker: Actor): Actor | undefined {
    let first: Actor | undefined;
    this.fraction = NOT_MET;
    const inTheWay = actors.filter((actor) => actor !== attacker && actor.isAlive && this.passesNear(actor));
    if (inTheWay.length === 0) return undefined;
    this.walkGrid();
    for (let index = 0; index < this.cellCount; index++) {
      const cell = this.cells[index];
      for (const wall of cell.walls) {
        const fraction = wall.isRail ? NOT_MET : this.meetWall(wall.line);
        if (fraction < this.fraction) {
          this.fraction = fraction;
          first = undefined;
        }
      }
      // a tie goes to the earlier find, and within a cell the body that moved last is found first
      let moveNumberToBeat = Number.POSITIVE_INFINITY;
      for (const actor of inTheWay) {
        if (!this.touches(actor, cell)) continue;
        const fraction = this.meetBody(actor);
        if (fraction < this.fraction || (fraction === this.fraction && actor.moveNumber > moveNumberToBeat)) {
          this.fraction = fraction;
          first = actor;
          moveNumberToBeat = actor.moveNumber;
        }
      }
    }
    return first;
  }

  /** Whether the ray, taken as endless, comes within a unit of the body. The unit covers all rounding. */
  private passesNear({ x, y, radius }: Body): boolean {
    const { line } = this;
    const leftward = (y - line.y) * line.dx - (x - line.x) * line.dy;
    return Math.abs(leftward) <= (radius + UNIT) * (Math.abs(line.dx) + Math.abs(line.dy));
  }

  private touches({ x, y, radius }: Body, { column, row }: Cell): boolean {
    const { level } = this;
    return (
      level.column(x - radius) <= column &&
      level.column(x + radius) >= column &&
      level.row(y - radius) <= row &&
      level.row(y + radius) >= row
    );
  }

  private meetWall(wall: Line): number {
    const { line } = this;
    // A short ray takes the wall as endless, so it can meet it beyond its end.
    const isShort = Math.abs(line.dx) <= SHORT_RAY && Math.abs(line.dy) <= SHORT_RAY;
    return (isShort ? wall.separates(line) : line.separates(wall)) ? this.meetLine(wall) : NOT_MET;
  }

  private meetBody({ x, y, radius }: Body): number {
    const { line, edge } = this;
    let startsInside = true;
    let nearest = NOT_MET;
    for (const side of EDGES) {
      edge.set(x + side.x * radius, y + side.y * radius, side.dx * radius, side.dy * radius);
      if (edge.hasOnLeft(line.x, line.y)) continue;
      startsInside = false;
      if (line.separates(edge)) nearest = Math.min(nearest, this.meetLine(edge));
    }
    return startsInside ? 0 : nearest;
  }

  private meetLine(other: Line): number {
    const fraction = this.line.fractionTo(other);
    return fraction >= 0 && fraction <= UNIT ? fraction : NOT_MET;
  }

  /** Lists the cells that the ray visits. The engine's rounding can make the walk stray or end early. */
  private walkGrid(): void {
    const { level } = this;
    const { x, y, dx, dy } = this.line;
    let column = level.column(x);
    let row = level.row(y);
    const endColumn = level.column(x + dx);
    const endRow = level.row(y + dy);
    const columnStep = Math.sign(endColumn - column);
    const rowStep = Math.sign(endRow - row);

    // predict the row at the next column border and the column at the next row border, in fractions of a cell (128 units)
    const cellX = (x - level.originX) >> 7;
    const cellY = (y - level.originY) >> 7;
    const toColumnBorder = fractionToBorder(cellX, columnStep);
    const toRowBorder = fractionToBorder(cellY, rowStep);
    const rowSlope = columnStep === 0 ? 256 * UNIT : div(dy, Math.abs(dx));
    const columnSlope = rowStep === 0 ? 256 * UNIT : div(dx, Math.abs(dy));
    const passesThroughCorners =
      Math.abs(rowSlope) === UNIT &&
      Math.abs(columnSlope) === UNIT &&
      (rowSlope < 0 ? UNIT - toColumnBorder : toColumnBorder) ===
        (columnSlope < 0 ? UNIT - toRowBorder : toRowBorder);
    let nextRow = passesThroughCorners ? row << 16 : (cellY + mul(toColumnBorder, rowSlope)) | 0;
    let nextColumn = passesThroughCorners ? column << 16 : (cellX + mul(toRowBorder, columnSlope)) | 0;

    this.cellCount = 0;
    for (let round = 0; round < MAX_WALK_ROUNDS; round++) {
      // The walk never turns back, so nothing follows once it has left the grid.
      if (!this.visit(column, row) && this.cellCount > 0) return;
      const leavesColumn = nextRow >> 16 === row;
      const leavesRow = nextColumn >> 16 === column;
      if ((column === endColumn && row === endRow) || !(leavesColumn || leavesRow)) return;
      if (leavesColumn && leavesRow) {
        this.visit(column + columnStep, row);
        this.visit(column, row + rowStep);
      }
      if (leavesColumn) {
        column += columnStep;
        nextRow = (nextRow + rowSlope) | 0;
      }
      if (leavesRow) {
        row += rowStep;
        nextColumn = (nextColumn + columnSlope) | 0;
      }
    }
  }

  private visit(column: number, row: number): boolean {
    const cell = this.level.cell(column, row);
    if (cell) this.cells[this.cellCount++] = cell;
    return cell !== undefined;
  }
}

function fractionToBorder(position: number, step: number): number {
  if (step === 0) return UNIT;
  const withinCell = position & (UNIT - 1);
  return step > 0 ? UNIT - withinCell : withinCell;
}
