"""Finds ways through a level, on a grid. Doors count as open. Lifts, teleporters and drops are left alone."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator

import numpy as np
from level import DOORS, EXIT, IMPASSABLE, LOCKED_DOORS, Level, Line

Point = tuple[float, float]
Node = tuple[int, int]

SPACING = 16
CLEARANCE = 19
HIGHEST_STEP, PLAYER_HEIGHT = 24, 56
# By their type's number: barrels, lamps and trees.
OBSTACLE_RADII = {2035: 10, 2028: 16, 43: 16, 47: 16, 54: 32}
STEPS = [(across, up, math.hypot(across, up)) for across in (-1, 0, 1) for up in (-1, 0, 1) if across or up]


def point_of(node: Node) -> Point:
    return node[0] * SPACING, node[1] * SPACING


def _nodes_near(x1: float, y1: float, x2: float, y2: float, units: float) -> Iterator[Node]:
    """Those within this distance of a segment."""
    columns, rows = np.mgrid[
        int(min(x1, x2) - units) // SPACING : int(max(x1, x2) + units) // SPACING + 2,
        int(min(y1, y2) - units) // SPACING : int(max(y1, y2) + units) // SPACING + 2,
    ]
    x, y, across, up = columns * SPACING - x1, rows * SPACING - y1, x2 - x1, y2 - y1
    along = np.clip((x * across + y * up) / (across * across + up * up or 1), 0, 1)
    is_near = np.hypot(x - along * across, y - along * up) < units
    return zip(columns[is_near].tolist(), rows[is_near].tolist())


class Paths:
    def __init__(self, level: Level) -> None:
        self.doors = [line for line in level.lines if line.special in DOORS | LOCKED_DOORS]
        door_sectors = {line.back for line in self.doors}

        def blocks(line: Line) -> bool:
            if line.back is None or line.flags & IMPASSABLE:
                return True
            one, other = level.sectors[line.front], level.sectors[line.back]
            is_low = min(one.ceiling, other.ceiling) - max(one.floor, other.floor) < PLAYER_HEIGHT
            lower = line.front if one.floor < other.floor else line.back
            # The player strides over a crack, however deep it is.
            is_ledge = abs(one.floor - other.floor) > HIGHEST_STEP and level.narrowest(lower) > SPACING
            return is_ledge or (is_low and not door_sectors & {line.front, line.back})

        self.walls = [line[:4] for line in level.lines if blocks(line)]
        self.blocked = {node for x1, y1, x2, y2 in self.walls for node in _nodes_near(x1, y1, x2, y2, CLEARANCE)}
        for x, y, kind, _ in level.things:
            if kind in OBSTACLE_RADII:
                # Things are squares, so their corners reach further.
                self.blocked.update(_nodes_near(x, y, x, y, 1.4 * (OBSTACLE_RADII[kind] + 16)))
        self.door_at = {node: door.back for door in self.doors for node in _nodes_near(*door[:4], SPACING)}
        self.exit = next(line for line in level.lines if line.special == EXIT)
        east, north = self.exit.in_front(2 * SPACING)
        self.units_to_exit: dict[Node, float] = {}
        self.toward_exit: dict[Node, Node] = {}
        for node, before, units in self._spread((round(east / SPACING), round(north / SPACING))):
            self.units_to_exit[node], self.toward_exit[node] = units, before

    def _spread(self, start: Node) -> Iterator[tuple[Node, Node, float]]:
        """Every node that can be reached, nearest first, with the one before it and its distance (Dijkstra)."""
        queue, done = [(0.0, start, start)], set()
        while queue:
            steps, node, before = heapq.heappop(queue)
            if node in done:
                continue
            done.add(node)
            yield node, before, steps * SPACING
            for across, up, length in STEPS:
                other = (node[0] + across, node[1] + up)
                if other not in done and other not in self.blocked:
                    heapq.heappush(queue, (steps + length, other, node))

    def node_at(self, point: Point) -> Node | None:
        """The nearest on the ground that the exit can be walked to from."""
        column, row = round(point[0] / SPACING), round(point[1] / SPACING)
        if (column, row) in self.units_to_exit:
            return column, row
        around = [(column + across, row + up) for across, up, _ in STEPS]
        nodes = [node for node in around if node in self.units_to_exit]
        return min(nodes, key=lambda node: math.dist(point_of(node), point), default=None)

    def route(self, start: Node, is_goal: Callable[[Node], bool]) -> list[Node]:
        """To the nearest goal. It is empty if there is none."""
        before_of = {}
        for node, before, _ in self._spread(start):
            before_of[node] = before
            if is_goal(node):
                route = [node]
                while route[-1] != start:
                    route.append(before_of[route[-1]])
                return route[::-1]
        return []

    def route_to_exit(self, start: Node, most_nodes: int) -> list[Node]:
        route = [start]
        while len(route) < most_nodes and self.units_to_exit[route[-1]] > 0:
            route.append(self.toward_exit[route[-1]])
        return route

    def is_straight(self, start: Node, end: Node) -> bool:
        across, up = end[0] - start[0], end[1] - start[1]
        steps = max(abs(across), abs(up))
        return not any(
            (start[0] + round(across * step / steps), start[1] + round(up * step / steps)) in self.blocked
            for step in range(1, steps)
        )
