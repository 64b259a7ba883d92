"""Turns the command in force into buttons, and says how it stands."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from level import LOCKED_DOORS, STAYING_OPEN, Line
from paths import Node, Point, point_of
from senses import Senses

TICS_PER_TICK = 3
CELL_UNITS = 128
WALKING_PACE, DEGREES_PER_TIC = 25, 10
REACH_UNITS, RETREAT_UNITS = 56, 256
DOOR_OPEN_TICS = 160
LOOK_AHEAD_NODES = 6
STALL_TICKS, STALL_UNITS = 10, 16


class Buttons(NamedTuple):
    forward: float = 0
    rightward: float = 0
    turn_right: float = 0
    attack: bool = False
    use: bool = False


def cell_of(point: Point) -> tuple[int, int]:
    return int(point[0] // CELL_UNITS), int(point[1] // CELL_UNITS)


class Executor:
    def __init__(self, senses: Senses, visited: set[tuple[int, int]]) -> None:
        self.senses, self.paths, self.visited = senses, senses.paths, visited
        self.command, self.status, self.reason = "wait", "running", ""
        self.doors_opened = 0
        self._trail: deque[Point] = deque(maxlen=STALL_TICKS)
        self._begin("wait")

    def _begin(self, command: str) -> None:
        self.command, self._began_at = command, self.senses.point
        self._route: list[Node] = []
        self._has_acted = False
        self._trail.clear()

    def buttons(self, command: str) -> Buttons:
        if command != self.command:
            self._begin(command)
        self.status, self.reason = "running", ""
        verb, _, number = command.partition("_")
        if verb in ("shoot", "collect"):
            return self._shoot(int(number)) if verb == "shoot" else self._collect(int(number))
        if command == "approach":
            return self._exit(opens_doors=False)
        acts = {"open_door": self._open_door, "exit": self._exit, "retreat": self._retreat, "explore": self._explore}
        return acts.get(command, Buttons)()

    def _end(self, status: str, reason: str = "") -> Buttons:
        self.status, self.reason = status, reason
        return Buttons()

    def _gone(self, reason: str) -> Buttons:
        """A target that is no more was either dealt with, or never there."""
        return self._end("arrived") if self._has_acted else self._end("unavailable", reason)

    def _turn_to(self, point: Point) -> float:
        return -max(-DEGREES_PER_TIC, min(DEGREES_PER_TIC, self.senses.offset_degrees(point) / TICS_PER_TICK))

    def _walk_to(self, point: Point, facing: Point | None = None) -> Buttons:
        senses, turn = self.senses, self._turn_to(facing or point)
        # The player turns while walking, so the step is aimed from the middle of the turn.
        heading = math.radians(senses.offset_degrees(point) + 2 * turn)
        self._trail.append(senses.point)
        if len(self._trail) == STALL_TICKS and senses.distance(self._trail[0]) < STALL_UNITS:
            self._end("blocked", "something is in the way")
            heading += math.pi / 2 if senses.tic // 24 % 2 else -math.pi / 2
        return Buttons(WALKING_PACE * math.cos(heading), -WALKING_PACE * math.sin(heading), turn)

    def _follow(self, route: list[Node], opens_doors: bool = False) -> Buttons:
        ahead = route[:LOOK_AHEAD_NODES]
        if self.senses.has_door(ahead[:4]) and (door := self.senses.closed_door()):
            return self._press_door(door) if opens_doors else self._end("blocked", "a closed door is in the way")
        return self._walk_to(point_of(next(node for node in ahead[::-1] if self.paths.is_straight(ahead[0], node))))

    def _route_to(self, is_goal: Callable[[Node], bool]) -> list[Node]:
        """What is left of the route, which is found anew once the player has strayed or its goal is one no more."""
        node, near = self.senses.node, self._route[: 2 * LOOK_AHEAD_NODES]
        if node is None:
            return []
        nearest = min(near, key=lambda other: math.dist(other, node), default=None)
        if nearest and math.dist(nearest, node) <= 2 and is_goal(self._route[-1]):
            self._route = self._route[near.index(nearest) :]
        else:
            self._route = self.paths.route(node, is_goal)
        return self._route

    def _press(self, line: Line) -> Buttons:
        senses, target = self.senses, line.middle
        if senses.distance(target) > REACH_UNITS:
            return self._walk_to(line.in_front(REACH_UNITS / 2), facing=target)
        # A press counts only after a release.
        is_pressed = abs(senses.offset_degrees(target)) < 10 and senses.tic // TICS_PER_TICK % 2 == 0
        return Buttons(turn_right=self._turn_to(target), use=is_pressed)

    def _press_door(self, door: Line) -> Buttons:
        if door.special in LOCKED_DOORS:
            return self._end("blocked", "the door is locked")
        buttons = self._press(door)
        if buttons.use:
            open_tics = math.inf if door.special in STAYING_OPEN else DOOR_OPEN_TICS
            self.senses.open_until[door.back] = self.senses.tic + open_tics
            self.doors_opened += 1
        return buttons

    def _shoot(self, number: int) -> Buttons:
        enemy = self.senses.enemies.get(number)
        if enemy is None:
            return self._gone("the enemy is gone")
        self._has_acted = True
        is_aimed = abs(self.senses.offset_degrees(enemy.point)) < 6 and enemy.seen_at == self.senses.tic
        return Buttons(turn_right=self._turn_to(enemy.point), attack=is_aimed)

    def _collect(self, number: int) -> Buttons:
        item = self.senses.items.get(number)
        if item is None:
            return self._gone("the item is gone")
        self._has_acted, goal = True, self.paths.node_at(item.point)
        route = self._route_to(lambda node: node == goal)
        if not route:
            return self._off_the_map()
        return self._follow(route) if len(route) > 2 else self._walk_to(item.point)

    def _open_door(self) -> Buttons:
        door = self.senses.closed_door()
        if door is None:
            return self._gone("no closed door is near")
        self._has_acted = True
        return self._press_door(door)

    def _exit(self, opens_doors: bool = True) -> Buttons:
        if self.senses.node is None:
            return self._off_the_map()
        route = self.paths.route_to_exit(self.senses.node, LOOK_AHEAD_NODES)
        return self._follow(route, opens_doors) if len(route) > 2 else self._press(self.paths.exit)

    def _explore(self) -> Buttons:
        if self.senses.node is None:
            return self._off_the_map()
        route = self._route_to(lambda node: cell_of(point_of(node)) not in self.visited)
        if len(route) > 2:
            return self._follow(route, opens_doors=True)
        if not route:
            return self._end("arrived")
        # A cell that only just reaches onto walkable ground would be circled for ever.
        if self.senses.distance(point_of(route[-1])) < STALL_UNITS:
            self.visited.add(cell_of(point_of(route[-1])))
        return self._walk_to(point_of(route[-1]))

    def _retreat(self) -> Buttons:
        senses = self.senses
        if not senses.enemies or senses.distance(self._began_at) > RETREAT_UNITS:
            return self._gone("no enemy is in sight")
        self._has_acted = True
        (x, y), threat = senses.point, senses.nearest(senses.enemies, 1)[0].point
        return self._walk_to((2 * x - threat[0], 2 * y - threat[1]), facing=threat)

    def _off_the_map(self) -> Buttons:
        """As on the edge of a ledge. Walking on, and sidestepping when that stalls, finds known ground again."""
        (x, y), heading = self.senses.point, math.radians(self.senses.degrees + 15)
        return self._walk_to((x + 64 * math.cos(heading), y + 64 * math.sin(heading)))
