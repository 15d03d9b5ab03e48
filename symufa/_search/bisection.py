"""Branch and bound for a sign goal, which calls in exact methods where halving can't finish."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from flint import arb, fmpq

from symufa._algebra.identities import as_polynomial, compare, contains
from symufa._enclosure.bounds import enclose_all, signs_of
from symufa._enclosure.intervals import ANALYTIC, INF, NIL
from symufa._enclosure.program import flatten
from symufa._enclosure.taylor import Bound, taylor_bound
from symufa._kernel.checks import upright
from symufa._kernel.statements import Analytic, Sign
from symufa._kernel.theorem import Step, Theorem
from symufa._limits import precision
from symufa._search import descent, ends, rewriting, switches, valleys
from symufa._search.identify import GOOD, exact_zero, polish, zero_between
from symufa._search.points import (
    generic_point,
    holds_at,
    inner_ends,
    inside,
    middle,
    rough_sign,
    sign_at,
    simplest,
    toward_end,
    value_at,
    violates,
    width,
    working_bits,
)
from symufa._search.prover import DEAD_ENDS, Fails, Point, Prover, Stuck, closes
from symufa._search.switches import Cut
from symufa._terms.derivative import derivative
from symufa._terms.domain import ALLOWED, Atom, piece
from symufa._terms.term import SWITCHES, Term, num, substitute

_MOST_BITS = 1 << 13
_HALVINGS = 60
_END_DEPTHS = (0, 1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 32, 44, 60, 90)  # when to try a sharp end
_PROBES = (2, 4, 7, 11, 16, 24, 36, 54, 80, 120, 180, 270, 400)


class Cell:
    """A goal in the tree of the search, with what its ancestors have learnt."""

    __slots__ = (
        "age",
        "bits",
        "depth",
        "fixed",
        "goal",
        "kids",
        "order",
        "sharp",
        "step",
        "theorem",
        "wait",
    )

    def __init__(self, goal: Any, parent: Cell | None = None) -> None:
        self.goal = goal
        self.step: Step | None = None
        self.kids: list[Cell] = []
        self.theorem: Theorem | None = None
        self.bits: int = parent.bits if parent else working_bits(goal.term)
        self.order: int = parent.order if parent else 10
        self.depth: int = parent.depth if parent else 0
        self.fixed: Point = parent.fixed if parent else {}  # variables that have left the box
        self.age = 0  # halvings since the term or an end was new
        self.wait = 0  # halvings until it is worth looking for a contact again
        self.sharp: list[tuple[str, int]] | None = None  # ends where bounds can't work


def prove_sign(prover: Prover, goal: Sign) -> Theorem:
    if not goal.term.variables and not goal.given:
        prover.spend(0)
        if theorem := closes(goal, "constant"):
            return theorem
        if sign_at(goal.term, {}) is None:
            raise Stuck("a constant could not be told from zero", goal)
        raise Fails(generic_point(goal.box))
    prover.spend()
    return closes(goal, "enclose", working_bits(goal.term)) or Search(prover, goal).run()


class Search:
    def __init__(self, prover: Prover, goal: Sign) -> None:
        self.prover, self.root = prover, Cell(goal)
        self.queue = deque([self.root])
        self.count = 0
        self.valleys: list[Point] = []
        self.polynomial = False

    def run(self) -> Theorem:
        prover, stuck, review = self.prover, None, 6 if len(self.root.goal.box) == 1 else 3
        while self.queue:
            cell = self.queue.popleft()
            self.count += 1
            if not prover.guessing:
                prover.hardest = cell.goal
            try:
                if self.count == review:
                    review *= 12
                    if theorem := self._review():
                        return theorem
                self._visit(cell)
            except Fails as failure:
                around = generic_point(self.root.goal.box) | cell.fixed
                other = failure.other and around | failure.other
                raise Fails(around | failure.point, other) from None
            except DEAD_ENDS as error:
                prover.spend(0)
                stuck = error if isinstance(error, Stuck) else Stuck("no method applies")
                stuck.goal = stuck.goal or cell.goal
                if prover.guessing:  # Otherwise go on: a counterexample may lie elsewhere.
                    break
        if stuck is None:
            return self._conclude()
        if not prover.guessing and (theorem := self._review(2000)):
            return theorem
        raise stuck

    def _conclude(self) -> Theorem:
        order = [self.root]
        for cell in order:
            order += cell.kids
        for cell in reversed(order):
            if cell.step is not None:
                cell.theorem = cell.step.conclude([kid.theorem for kid in cell.kids])  # type: ignore[misc]
        return self.root.theorem  # type: ignore[return-value]

    def _grow(self, cell: Cell, step: Step, side_conditions: int = 0) -> list[Cell]:
        """Queue what the step needs. Its first premises are proved on the spot."""
        kids = [Cell(need, cell) for need in step.needs]
        for kid in kids[:side_conditions]:
            try:
                kid.theorem = self.prover.prove(kid.goal)
            except Fails:
                raise Stuck("a side condition fails") from None
        cell.step, cell.kids = step, kids
        self.queue += kids[side_conditions:]
        return kids[side_conditions:]

    def _guess(self, goal: Sign, work: int, strategy: Callable[..., Any], *rest: Any) -> Any:
        """Try a strategy. A point where it fails is worth testing on the goal itself."""
        found: list[Point] = []

        def run() -> Any:
            try:
                return strategy(self.prover, goal, *rest)
            except Fails as failure:
                found.append(failure.point)
                raise

        result = self.prover.attempt(work, run)
        for point in found:
            self._test(goal, {name: point[name] for name in goal.box if name in point})
        return result

    def _test(self, goal: Sign, point: Point) -> None:
        point = generic_point(goal.box) | point
        if all(contains(side, point[name]) for name, side in goal.box.items()) and violates(
            goal, point
        ):
            raise Fails(point)

    def _review(self, work: int = 0) -> Theorem | None:
        """Try exact methods on the whole goal, with work in proportion to what halving has had."""
        goal, work = self.root.goal, work or 150 + 2 * self.count
        if goal.relation == "==" or not goal.term.variables:
            return None
        first, names = self.count < 10, sorted(goal.term.variables)
        if (
            len(names) == 1
            and first
            and not any(n.op in SWITCHES for n in flatten(goal.term).nodes)
        ):
            if (
                self.root.sharp == []
                and not self.prover.guessing
                and len(flatten(goal.term).nodes) > 40
            ):
                return None
            self.polynomial = bool(as_polynomial(goal.term, names[0]))
        strategies: list[Callable[..., Any]] = [rewriting.as_written, rewriting.factor]
        if goal.given:
            strategies.append(rewriting.by_condition)
        if goal.relation != "!=":
            if len(names) > 1:
                strategies += [rewriting.separate, self._look_around]
            if not first or len(names) > 1:
                strategies += [rewriting.shared_subterm, rewriting.strip_function]
            if len(names) > 1 and not first:
                strategies.append(valleys.at_both_ends)
        for strategy in strategies:
            if theorem := self._guess(goal, work, strategy):
                return theorem
        return None

    def _look_around(self, prover: Prover, goal: Sign) -> Theorem | None:
        """Minimise numerically: to find a counterexample, or the place of a contact."""
        f, box = upright(goal)[0], goal.box
        starts = descent.good_starts(prover, f, box, min(16 + self.count, 400), 2)
        open_cells = [c.goal.box for c in self.queue if c.goal.term is goal.term]
        starts += [
            generic_point(box) | generic_point(b) for b in open_cells[:: 1 + len(open_cells) // 2]
        ]
        for start in starts[: 1 if self.count < 10 else 4]:
            point = descent.descend(prover, f, box, start, 96)
            value = value_at(f, point, 128)
            if value is not None and abs(value) < 2.0**-60:
                point = descent.exact_point(descent.descend(prover, f, box, point), box, f)
            self._test(goal, point)
            inner = {n: x for n, x in point.items() if n in f.variables}
            if value is not None and inner not in self.valleys:
                self.valleys.append(inner)
                if abs(value) < 2.0**-60 or not all(side.bounded for side in box.values()):
                    self.valleys[:0] = [
                        v for v in valleys.curves(prover, f, box) if v not in self.valleys
                    ]
        for valley in self.valleys:
            if theorem := prover.attempt(
                150 + self.count, valleys.above_valley, prover, goal, valley, 0
            ):
                return theorem
        return None

    def _visit(self, cell: Cell) -> None:
        goal: Sign = cell.goal
        self.prover.spend()
        if self._tidy(cell):
            return
        program = flatten(goal.term)
        spans = enclose_all(program, goal.box, cell.bits)
        possible = signs_of(program, spans, goal.box)
        if not possible & ~ALLOWED[goal.relation]:
            cell.theorem = closes(goal, "enclose", cell.bits)
            return
        if goal.given and self._use_conditions(cell):
            return
        if spans[-1][2] < ANALYTIC and self._open_switch(cell):
            return
        if goal.relation in ("==", "!="):
            self._unordered(cell)
        elif len(goal.box) == 1:
            self._on_line(cell, next(iter(goal.box)))
        else:
            self._in_space(cell, spans[-1][2] == ANALYTIC)

    def _tidy(self, cell: Cell) -> bool:
        """Drop variables that are fixed or absent, and conditions that bounds decide."""
        goal: Sign = cell.goal
        if not goal.term.variables and not goal.given:
            cell.theorem = prove_sign(self.prover, goal)
            return True
        for name, side in goal.box.items():
            if side.is_point:
                cell.fixed = cell.fixed | {name: side.low}  # type: ignore[dict-item]
                return bool(self._grow(cell, Step(goal, "fix", name)))
        if goal.given:
            if theorem := closes(goal, "assumption") or (
                not goal.term.variables and closes(goal, "constant")
            ):
                cell.theorem = theorem
                return True
            if step := self._sort_conditions(goal):
                self._grow(
                    cell,
                    step,
                    int(
                        step.needs[0].term is not goal.term
                        or step.needs[0].relation != goal.relation
                    ),
                )  # type: ignore[attr-defined]
                return True
        if len(goal.box) > len(goal.term.variables.union(*(a.term.variables for a in goal.given))):
            cell.fixed = generic_point(goal.box) | cell.fixed
            return bool(self._grow(cell, Step(goal, "forget", tuple(range(len(goal.given))))))
        return False

    def _sort_conditions(self, goal: Sign) -> Step | None:
        for index, atom in enumerate(goal.given):
            if not atom.term.variables and (sign := sign_at(atom.term, {})) is not None:
                others = tuple(k for k in range(len(goal.given)) if k != index)
                return (
                    Step(goal, "forget", others)
                    if atom.holds_at(sign)
                    else Step(goal, "vacuous", index)
                )
        return switches.sort_conditions(goal)

    def _use_conditions(self, cell: Cell) -> bool:
        goal: Sign = cell.goal
        if cell.age % 4:
            return False
        if step := self.prover.attempt(
            300 * (1 + cell.age), switches.use_condition, self.prover, goal
        ):
            need: Sign = step.needs[0]
            self._grow(cell, step, int((need.term, need.relation) != (goal.term, goal.relation)))
            return True
        if cell.age == 0:
            cell.theorem = self._guess(goal, 200, rewriting.by_condition)
        return cell.theorem is not None

    def _open_switch(self, cell: Cell) -> bool:
        goal: Sign = cell.goal
        if node := switches.two_sided(goal):
            return bool(self._grow(cell, Step(goal, "either", node)))
        nodes = switches.switches_in(goal.term)
        if not nodes or (len(nodes) > 6 and cell.depth < len(nodes).bit_length()):
            return False
        node = nodes[0]
        choice = switches.likely_piece(node, goal)
        conditions = () if choice is None else piece(node, choice)[0]
        undecided = [atom for atom in conditions if not switches.is_decided(atom, goal)]
        if choice is not None and not undecided:
            return bool(self._grow(cell, Step(goal, "resolve", node, choice), len(conditions)))
        if not undecided or cell.age % 3:
            return False
        if len(undecided[0].term.variables) > 1:
            if node.op == "floor" and cell.age < 3:
                return False
            return bool(self._grow(cell, Step(goal, "cases", undecided[0]), 1))
        try:
            choice = self.prover.attempt(
                300 * (1 + cell.age), switches.resolving, self.prover, goal, node
            )
        except Cut as cut:
            return bool(self._grow(cell, switches.cut_step(goal, cut)))
        return choice is not None and bool(
            self._grow(cell, Step(goal, "resolve", node, choice), len(conditions))
        )

    def _unordered(self, cell: Cell) -> None:
        goal: Sign = cell.goal
        point = generic_point(goal.box)
        self._test(goal, point)
        sign = rough_sign(goal.term, point)
        if goal.relation == "==":
            cell.theorem = closes(goal, "identity")
            if cell.theorem is None:
                self._grow(cell, Step(goal, "both", ">=", "<="))
            return
        if cell.age == 0 and goal.term.op in ("mul", "pow"):
            cell.theorem = self._guess(goal, 500, rewriting.as_written)
        jumps = any(
            n.op in ("select", "sign", "floor") and n.variables for n in flatten(goal.term).nodes
        )
        if cell.theorem is not None:
            return
        if not sign or jumps or (goal.given and not holds_at(goal.given, point)):
            return self._halve(cell, self._widest(goal))
        try:
            cell.theorem = self.prover.by(goal, "strengthen", ">" if sign > 0 else "<")
        except Fails as failure:
            self._cross(goal, point, failure.point)
            if not goal.given:
                raise Stuck("the term changes sign, but no zero was found") from None
            self._halve(cell, self._widest(goal))

    def _cross(self, goal: Sign, start: Point, stop: Point) -> None:
        """Raise Fails at a zero on a path between two points, moving one variable at a time."""
        self._test(goal, stop)
        sign = rough_sign(goal.term, start)
        for name in goal.box:
            after = start | {name: stop[name]}
            self._test(goal, after)
            if rough_sign(goal.term, after) == -(sign or 2):
                low, high = sorted(switches.rational_near(p[name]) for p in (start, after))
                line = substitute(goal.term, {n: x for n, x in start.items() if n != name})
                if zero := zero_between(line, name, low, high):
                    self._test(goal, start | {name: zero})
                if not goal.given:
                    raise Fails(start, after)
            start = after

    def _taylor(self, cell: Cell, f: Term, order: int) -> Bound | None:
        """Try Taylor forms, raising the precision and, on a line, the order while that helps."""
        goal: Sign = cell.goal
        on_line, last = len(goal.box) == 1, None
        while True:
            settings = (cell.order, cell.bits, _HALVINGS) if on_line else (order, cell.bits, 0)
            bound = taylor_bound(f, goal.box, *settings)
            if bound is None:
                return None
            if bound.low > NIL or (bound.low >= NIL and len(goal.relation) == 2):
                cell.theorem = closes(goal, "taylor", *settings)
                return bound
            if bound.centre < NIL:
                self._test(
                    goal, {name: inside(side, fmpq(1, 2)) for name, side in goal.box.items()}
                )
                return bound
            with precision(30):
                blurred = not bound.centre.rad() * 2**16 < bound.centre
                coarse = bound.remainder * 16 > bound.centre > NIL
                gaining = last is None or bound.remainder * 2**10 < last
                hopeless = bound.remainder > 1 + bound.centre
            if (
                blurred
                and not bound.centre.is_zero()
                and cell.bits < min(_MOST_BITS, 256 + 32 * cell.depth)
            ):
                cell.bits *= 2
            elif (
                on_line
                and coarse
                and gaining
                and not hopeless
                and cell.order < 34
                and not cell.sharp
            ):
                cell.order, last = cell.order + 8, bound.remainder
            else:
                cell.order -= 8 * (not gaining)
                return bound

    def _on_line(self, cell: Cell, name: str) -> None:
        goal: Sign = cell.goal
        f, side = upright(goal)[0], goal.box[name]
        if (
            self.polynomial
            and goal.term is self.root.goal.term
            and (theorem := closes(goal, "descartes", name))
        ):
            cell.theorem = theorem
            return
        bound = self._taylor(cell, f, 0) if side.bounded and not cell.sharp else None
        if cell.theorem is not None:
            return
        if bound is None:
            self._look_at(goal, f, {name: middle(side)}, cell.bits)
        if cell.sharp is None or (not cell.sharp and bound is None and cell.age % 6 == 5):
            cell.sharp = self._sharp_ends(cell, f)
        if cell.sharp:
            return self._at_sharp_end(cell)
        if cell.wait <= 0 and self._seek_contact(cell, f, name, bound):
            return
        self._halve(cell, name)

    def _look_at(self, goal: Sign, f: Term, point: Point, bits: int) -> int | None:
        sign = rough_sign(f, point, bits, 4 * bits)
        if sign == -1 or (sign == 0 and len(goal.relation) == 1):
            self._test(goal, point)
        return sign

    def _sharp_ends(self, cell: Cell, f: Term) -> list[tuple[str, int]]:
        goal: Sign = cell.goal
        point, found = generic_point(goal.box), []
        for name, side in goal.box.items():
            for way in (-1, 1):
                end = side.end(way)
                sign = (
                    None if end is None else self._look_at(goal, f, point | {name: end}, cell.bits)
                )
                if sign != 1:
                    for step, x in zip(_PROBES, toward_end(side, way, _PROBES), strict=False):
                        if step > (24 if self.prover.guessing else 400):
                            break
                        self._look_at(goal, f, point | {name: x}, cell.bits + 64 * (step // 8))
                    found += [(name, way)] * (sign != -1)
        return found

    def _at_sharp_end(self, cell: Cell) -> None:
        goal: Sign = cell.goal
        sharp = cell.sharp or []
        for name, way in sharp:
            if not goal.box[name].is_open(way):
                _, rest = self._grow(cell, Step(goal, "peel", name, way))
                rest.sharp, rest.age = sharp, cell.age
                return
        if cell.age in _END_DEPTHS:
            work = 250 + 100 * _END_DEPTHS.index(cell.age)
            if len(sharp) > 1:
                cell.theorem = self._guess(goal, work, rewriting.factor)
            for name, way in sharp:
                if cell.theorem is None and (name, -way) not in sharp:
                    cell.theorem = ends.near_end(self.prover, goal, name, way, work)
        if cell.theorem is None:
            if (
                cell.age >= (4 if self.prover.guessing > 1 else _END_DEPTHS[-1])
                or cell.age > 16
                and not goal.box[sharp[0][0]].bounded
            ):
                raise Stuck("no method settles the claim near an end", goal)
            self._halve(cell, sharp[0][0] if len(goal.box) == 1 else self._widest(goal))

    def _seek_contact(self, cell: Cell, f: Term, name: str, bound: Bound | None) -> bool:
        """Find the point that keeps this cell open, and deal with it exactly."""
        goal: Sign = cell.goal
        side, prover = goal.box[name], self.prover
        if bound is None:
            if cell.age % 4 == 3:
                inner = Analytic(f, goal.box.with_side(name, side.interior()), (), name)
                try:
                    prover.within(100, prover.prove, inner)
                except Fails as failure:
                    return bool(self._grow(cell, Step(goal, "puncture", name, failure.point[name])))
                except DEAD_ENDS:
                    pass
            return False
        with precision(30):
            if bound.centre > NIL and not bound.remainder * 64 < bound.centre and cell.age % 6 != 5:
                return False
        prover.spend(3)
        cell.wait = 4
        low, high = inner_ends(side)
        near: fmpq | None = simplest(low, high)
        if rough_sign(f, {name: num(near)}, 128, 512) != 0:
            near = polish(f, name, (low + high) / 2, side, 1, GOOD)  # type: ignore[operator]
            if near is None or not low - (high - low) / 99 <= near <= high + (high - low) / 99:  # type: ignore[operator]
                cell.wait = 2
                return False
        elif cell.age == 0 and (theorem := closes(goal, "identity")):
            cell.theorem = theorem
            return True
        value = value_at(f, {name: num(near)}, 4 * GOOD)
        if value is None:
            return False
        with precision(30):
            touching = not abs(value) > bound.centre.abs_upper() * arb(2) ** (-3 * GOOD // 2)
        if touching and (zero := exact_zero(f, name, near, side)):
            if any(end is not None and compare(end, zero) == 0 for end in side[:2]):
                cell.sharp = self._sharp_ends(cell, f)
                cell.age = 0
                self._at_sharp_end(cell)
            else:
                self._grow(cell, Step(goal, "puncture", name, zero))
            return True
        self._test(goal, {name: num(near)})
        if touching:
            closer = polish(f, name, near, side, 1, 12 * GOOD)
            if closer is not None:
                self._test(goal, {name: num(closer)})
                value, near = value_at(f, {name: num(closer)}, 48 * GOOD), closer
            if value is None or not value > arb(2) ** (-20 * GOOD):
                cell.theorem = self._guess(goal, 500, rewriting.shared_subterm) or self._guess(
                    goal, 500, rewriting.factor
                )
                if cell.theorem is None:
                    raise Stuck(
                        "the two sides seem to touch at a point that has no exact form here", goal
                    )
                return True
        with precision(30):
            thin = value * 2**12 < bound.centre
        if thin and low <= near <= high:  # type: ignore[operator]
            cell.theorem = prover.attempt(30, valleys.above_valley, prover, goal, {name: num(near)})
        return cell.theorem is not None

    def _in_space(self, cell: Cell, analytic: bool) -> None:
        goal: Sign = cell.goal
        f, box = upright(goal)[0], goal.box
        names = list(box)
        slopes = flatten(*(derivative(f, name) for name in names))
        spans = enclose_all(slopes, box, cell.bits)
        bounds = dict(zip(names, (spans[k] for k in slopes.outputs), strict=True))
        for name in names if analytic else ():
            way = -1 if bounds[name][0] >= NIL else 1 if bounds[name][1] <= NIL else 0
            end = box[name].end(way)
            free = all(name not in atom.term.variables for atom in goal.given)
            if (
                way
                and end is not None
                and free
                and (
                    len(goal.relation) == 2
                    or not box[name].is_open(way)
                    or rough_sign(f, generic_point(box) | {name: end}) == 1
                    and cell.age > 3
                )
            ):
                step = Step(goal, "from_end", name, way, False, False)
                face, *rest = (Cell(need, cell) for need in step.needs)
                for kid in rest:
                    kid.theorem = self.prover.attempt(10, self.prover.prove, kid.goal)
                if all(kid.theorem for kid in rest):
                    near = next(toward_end(box[name], way, (200,)), end)
                    face.fixed = cell.fixed | {name: near if box[name].is_open(way) else end}
                    cell.step, cell.kids = step, [face, *rest]
                    self.queue.append(face)
                    return
        bounded = all(side.bounded for side in box.values())
        bound = (
            self._taylor(cell, f, {2: 6, 3: 4}.get(len(f.variables), 2))
            if bounded and f.variables
            else None
        )
        if cell.theorem is not None:
            return
        if bound is None:
            self._look_at(goal, f, {name: middle(side) for name, side in box.items()}, cell.bits)
        if cell.sharp is None:
            cell.sharp = self._sharp_ends(cell, f)
        if cell.sharp and (cell.age < 3 or not all(box[n].is_open(w) for n, w in cell.sharp)):
            return self._at_sharp_end(cell)
        if goal.term is self.root.goal.term:
            for valley in self.valleys:
                cell.theorem = self.prover.attempt(
                    60, valleys.above_valley, self.prover, goal, valley
                )
                if cell.theorem is not None:
                    return
        if cell.depth > 400 * len(names):
            raise Stuck("the boxes have become too small", goal)
        with precision(30):
            widths = {name: width(box[name]) for name in names}
            smear = {n: (abs(bounds[n][0]).max(abs(bounds[n][1])) * widths[n]).mid() for n in names}
            usable = all(s.is_finite() for s in smear.values()) and not goal.given
        self._halve(
            cell, max(names, key=smear.__getitem__) if usable and bounded else self._widest(goal)
        )

    def _widest(self, goal: Sign) -> str:
        """The variable whose side has been halved least."""

        def share(name: str) -> tuple[arb, arb]:
            side, whole = goal.box[name], self.root.goal.box[name]
            if not side.bounded:
                return INF, -abs(arb(middle(side).value)).mid()
            with precision(30):
                return (
                    width(side)
                    / (width(whole) if whole.bounded else 1 + abs(arb(middle(side).value)))
                ).mid(), NIL

        unbounded = [name for name, side in goal.box.items() if not side.bounded]
        return max(
            goal.box
            if self.count % 2 or not unbounded
            else (set(goal.box) - set(unbounded) and [n for n in goal.box if n not in unbounded])
            or unbounded,
            key=share,
        )

    def _halve(self, cell: Cell, name: str) -> None:
        if cell.depth > 6000:
            raise Stuck("the boxes have become too small", cell.goal)
        kids = self._grow(cell, Step(cell.goal, "split", name, middle(cell.goal.box[name])))
        for kid, way in zip(kids, (-1, 1), strict=True):
            kid.depth, kid.age, kid.wait = cell.depth + 1, cell.age + 1, cell.wait - 1
            if cell.sharp is not None:
                kid.sharp = [end for end in cell.sharp if end != (name, -way)]
            if cell.depth % 16 == 15 and kid.bits < 64 + 2 * cell.depth:
                kid.bits *= 2
