"""Improving a solution by simulated annealing: swap one piece's fragment, or bend one joint a little."""

import copy
import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, offsets
from motifgraph._kernels.jit import helper, kernel
from motifgraph.assembly.coarse.score import (
    BEADS,
    MIDDLE,
    REACH,
    ForceField,
    Pose,
    Weights,
    contact_energy,
    link_energy,
    place_beads,
    spread_energy,
)
from motifgraph.assembly.coarse.spanning_tree import Tree
from motifgraph.assembly.fragments.domains import Domains, Level
from motifgraph.assembly.rigid import compose, deviation, invert, load, nudge, point, squared_distance, store

_MOVES_PER_CALL, _UNIFORMS_PER_MOVE = 4000, 10
_HELIX_SHARE, _WHOLE_SHARE = 0.1, 3.0
#: The cost of bending a joint away from its fragment, per square angstrom of deviation.
_STIFFNESS = 0.6
#: A move is given up once it is worse by this much than any that could be accepted.
_HOPELESS = 6.0
_FLEXIBLE = int(Level.FLEXIBLE)


class Moves(NamedTuple):
    """The pieces of `Domains`, laid end to end."""

    #: The running share of each piece among the moves.
    shares: Floats
    level: Ints
    member_bounds: Ints
    members: Ints
    #: Per member: whether a fragment gives it a conformer never (0), half of the time (1) or always (2).
    reshapes: Ints
    draw_bounds: Ints
    bonus: Floats
    #: Where each piece's (draws, members) tables start in the next two.
    table_starts: Ints
    sources: Ints
    conformers: Ints
    #: The library's.
    frames: Floats


class Joints(NamedTuple):
    """The state of a model, per nucleotide."""

    #: Its frame as its parent sees it: now, and in the fragment that it came from.
    bent: Floats
    rest: Floats
    conformers: Ints
    #: While that fragment is whole and rewarded: the joint that holds its bonus, or else -1; and the bonus.
    owner: Ints
    bonus: Floats


class _Scratch(NamedTuple):
    joints: Joints
    pose: Pose
    #: Nucleotides with the same tag keep their relation in this move. Tag 0 stays where it is.
    tags: Ints
    carried: Ints
    column: Ints
    turned: Bools
    reshaped: Bools
    links: Floats
    contacts: Floats


def make_moves(domains: Domains) -> Moves:
    pieces, target = [piece for piece in domains.pieces if piece.level != Level.FIXED], domains.target
    fixed = np.zeros(len(target), bool)
    fixed[[member for part in target.parts if part.fixed for member in part.members]] = True
    reshapes = []
    for piece in pieces:
        # A conformer includes the phosphate before it, which is right only if that step is in the piece.
        follows = np.append(False, np.diff(piece.members) == 1) | ~target.graph.linked[piece.members - 1]
        own = target.helical[piece.members - 1] == (piece.level == Level.HELIX)
        reshapes.append(np.where(fixed[piece.members], 0, np.where(follows, 2, own)))
    shares = np.cumsum([_HELIX_SHARE if p.level else _WHOLE_SHARE if p.whole else 1.0 for p in pieces])
    return Moves(
        shares / shares[-1],
        np.array([piece.level for piece in pieces], np.int64),
        offsets([len(piece.members) for piece in pieces]),
        np.concatenate([piece.members for piece in pieces]),
        np.concatenate(reshapes),
        offsets([len(piece.bonus) for piece in pieces]),
        np.concatenate([piece.bonus for piece in pieces]),
        offsets([piece.sources.size for piece in pieces]),
        np.concatenate([piece.sources.ravel() for piece in pieces], dtype=np.int64),
        np.concatenate([domains.conformers(p.members, p.sources).ravel() for p in pieces], dtype=np.int64),
        np.ascontiguousarray(domains.library.frames),
    )


class Annealer:
    """One model as it changes."""

    def __init__(self, field: ForceField, moves: Moves, tree: Tree, joints: Joints) -> None:
        size = len(tree.parent)
        self.field, self.moves, self.tree, self.joints = field, moves, tree, joints
        self.pose = Pose(np.zeros((size, 3, 4)), joints.conformers, np.zeros((size, BEADS, 3)))
        #: The energy of each link.
        self.links = np.zeros(len(field.links.kind))
        self._contacts, self._trial_contacts = np.zeros((2, size, size))

    def score(self, weights: Weights) -> float:
        return _refresh(self.field, self.tree, self.joints, self.pose, weights, self.links, self._contacts)

    def run(
        self, weights: Weights, temperature: float, bending: float, count: int, random: np.random.Generator
    ) -> float:
        """Try `count` moves, of which the share `bending` bend a joint. Returns the score afterwards."""
        size, energy = len(self.tree.parent), self.score(weights)
        trial = copy.deepcopy(self.joints)
        scratch = _Scratch(
            trial,
            Pose(self.pose.frames.copy(), trial.conformers, self.pose.beads.copy()),
            tags=np.zeros(size, np.int64),
            carried=np.zeros(size, np.int64),
            column=np.full(size, -1),
            turned=np.zeros(size, bool),
            reshaped=np.zeros(size, bool),
            links=self.links.copy(),
            contacts=self._trial_contacts,
        )
        state = self.joints, self.pose, self.links, self._contacts
        for done in range(0, count, _MOVES_PER_CALL):
            uniforms = random.random((min(count - done, _MOVES_PER_CALL), _UNIFORMS_PER_MOVE))
            energy += _anneal(
                self.field, self.moves, self.tree, state, scratch, weights, temperature, bending, uniforms
            )
        return energy


@kernel
def _refresh(
    field: ForceField,
    tree: Tree,
    joints: Joints,
    pose: Pose,
    weights: Weights,
    links: Floats,
    contacts: Floats,
) -> float:
    """Work out the pose and every term of the score from the joints."""
    total = 0.0
    for rank in range(len(tree.order)):
        i = tree.order[rank]
        _place(tree, joints, pose, i)
        place_beads(field, pose, i)
        total += _joint_energy(joints, weights, i)
        for j in tree.order[:rank]:
            near = squared_distance(point(pose.beads, i, MIDDLE), point(pose.beads, j, MIDDLE)) < REACH**2
            contacts[i, j] = contacts[j, i] = contact_energy(field, pose, weights, i, j) if near else 0.0
            total += contacts[i, j]
    for link in range(len(links)):
        links[link] = link_energy(field, pose, weights, link)
        total += links[link]
    return total + spread_energy(pose, weights)


@helper
def _place(tree: Tree, joints: Joints, pose: Pose, i: int) -> None:
    frame = load(joints.bent, i)
    store(pose.frames, i, compose(load(pose.frames, tree.parent[i]), frame) if tree.parent[i] >= 0 else frame)


@helper
def _joint_energy(joints: Joints, weights: Weights, i: int) -> float:
    strain = _STIFFNESS * deviation(load(joints.bent, i), load(joints.rest, i))
    return float(strain - weights.rewards * joints.bonus[i])


@helper
def _swap_fragment(moves: Moves, tree: Tree, scratch: _Scratch, uniforms: Floats) -> None:
    piece, joints = np.searchsorted(moves.shares, uniforms[0]), scratch.joints
    first, width = moves.member_bounds[piece], moves.member_bounds[piece + 1] - moves.member_bounds[piece]
    draw = int(uniforms[1] * (moves.draw_bounds[piece + 1] - moves.draw_bounds[piece]))
    row, bonus = moves.table_starts[piece] + draw * width, moves.bonus[moves.draw_bounds[piece] + draw]
    for k in range(width):
        scratch.column[moves.members[first + k]] = k
    holder = -1
    for k in range(width):
        i = moves.members[first + k]
        if moves.reshapes[first + k] > 2 * uniforms[2] and joints.conformers[i] != moves.conformers[row + k]:
            joints.conformers[i], scratch.reshaped[i] = moves.conformers[row + k], True
        if tree.level[i] == moves.level[piece] and scratch.column[tree.parent[i]] >= 0:
            anchor = load(moves.frames, moves.sources[row + scratch.column[tree.parent[i]]])
            frame = compose(invert(anchor), load(moves.frames, moves.sources[row + k]))
            store(joints.bent, i, frame)
            store(joints.rest, i, frame)
            # One joint of a rewarded fragment holds its bonus, and all of them name that joint.
            if joints.owner[i] >= 0:
                _dissolve(joints, joints.owner[i])
            holder = i if holder < 0 else holder
            scratch.turned[i] = True
    for k in range(width):
        i = moves.members[first + k]
        scratch.column[i] = -1
        if bonus > 0 and scratch.turned[i]:
            joints.owner[i], joints.bonus[holder] = holder, bonus


@helper
def _dissolve(joints: Joints, holder: int) -> None:
    joints.bonus[holder] = 0.0
    for i in range(len(joints.owner)):
        if joints.owner[i] == holder:
            joints.owner[i] = -1


@helper
def _bend_joint(tree: Tree, scratch: _Scratch, uniforms: Floats) -> None:
    size, bent = len(tree.parent), scratch.joints.bent
    i = int(uniforms[0] * size)
    if tree.level[i] == _FLEXIBLE:
        scale = 0.15 + uniforms[1] ** 2
        motion = nudge(uniforms[2:], 0.25 * scale, 0.6 * scale)
        # About the nucleotide itself, or about its parent.
        own = uniforms[0] * size - i < 0.5
        store(bent, i, compose(load(bent, i), motion) if own else compose(motion, load(bent, i)))
        scratch.turned[i] = True


@helper
def _propagate(tree: Tree, scratch: _Scratch) -> tuple[int, int]:
    """Move what hangs from the changed joints. Returns the range of ranks that holds all changes."""
    start, stop = len(tree.parent), 0
    for i in range(len(tree.parent)):
        if scratch.turned[i] or scratch.reshaped[i]:
            start = min(start, tree.rank[i])
            stop = max(stop, tree.stop[i] if scratch.turned[i] else tree.rank[i] + 1)
    for i in tree.order[start:stop]:
        if tree.parent[i] >= 0:
            scratch.carried[i] = i + 1 if scratch.turned[i] else scratch.carried[tree.parent[i]]
        scratch.tags[i] = -i - 1 if scratch.reshaped[i] else scratch.carried[i]
        if scratch.carried[i]:
            _place(tree, scratch.joints, scratch.pose, i)
    return start, stop


@helper
def _change_of_contacts(
    field: ForceField, moved: Ints, scratch: _Scratch, weights: Weights, contacts: Floats, limit: float
) -> float:
    """Infinite as soon as it is hopelessly over the limit."""
    tags, pose, change = scratch.tags, scratch.pose, 0.0
    for i in moved:
        if tags[i]:
            place_beads(field, pose, i)
    for i in moved:
        if tags[i]:
            middle = point(pose.beads, i, MIDDLE)
            for j in range(len(tags)):
                if tags[j] != tags[i] and (j < i or not tags[j]):
                    near = squared_distance(middle, point(pose.beads, j, MIDDLE)) < REACH**2
                    scratch.contacts[i, j] = contact_energy(field, pose, weights, i, j) if near else 0.0
                    change += scratch.contacts[i, j] - contacts[i, j]
            if change > limit + 2 * _HOPELESS:
                return math.inf
    return change


@helper
def _copy_nucleotide(
    joints: Joints, pose: Pose, new_joints: Joints, new_pose: Pose, i: int, beads: bool
) -> None:
    joints.conformers[i] = new_joints.conformers[i]
    store(joints.bent, i, load(new_joints.bent, i))
    store(joints.rest, i, load(new_joints.rest, i))
    store(pose.frames, i, load(new_pose.frames, i))
    for bead in range(BEADS if beads else 0):
        for axis in range(3):
            pose.beads[i, bead, axis] = new_pose.beads[i, bead, axis]


@kernel
def _anneal(
    field: ForceField,
    moves: Moves,
    tree: Tree,
    state: tuple[Joints, Pose, Floats, Floats],
    scratch: _Scratch,
    weights: Weights,
    temperature: float,
    bending: float,
    uniforms: Floats,
) -> float:
    """Metropolis steps, one for each row of uniforms. Returns the change of the score."""
    total, spread = 0.0, spread_energy(state[1], weights)
    for move in range(len(uniforms)):
        if uniforms[move, 0] < bending:
            _bend_joint(tree, scratch, uniforms[move, 2:])
        else:
            _swap_fragment(moves, tree, scratch, uniforms[move, 2:])
        limit = -temperature * math.log(1 - uniforms[move, 1])
        change, spread = _settle(field, tree, state, scratch, weights, limit, spread)
        total += change
    return total


@helper
def _settle(
    field: ForceField,
    tree: Tree,
    state: tuple[Joints, Pose, Floats, Floats],
    scratch: _Scratch,
    weights: Weights,
    limit: float,
    spread: float,
) -> tuple[float, float]:
    """Keep the move in `scratch` if it changes the score by less than the limit, and otherwise undo it."""
    joints, pose, links, contacts = state
    start, stop = _propagate(tree, scratch)
    if start >= stop:
        return 0.0, spread
    moved, tags, ends = tree.order[start:stop], scratch.tags, field.links.ends
    new_spread = spread_energy(scratch.pose, weights)
    change = new_spread - spread
    for i in range(len(tags)):
        if scratch.turned[i] or joints.bonus[i] != scratch.joints.bonus[i]:
            change += _joint_energy(scratch.joints, weights, i) - _joint_energy(joints, weights, i)
    for link in range(len(links)):
        if tags[ends[link, 0]] != tags[ends[link, 1]]:
            scratch.links[link] = link_energy(field, scratch.pose, weights, link)
            change += scratch.links[link] - links[link]
    hopeful = change < limit + _HOPELESS
    if hopeful:
        change += _change_of_contacts(field, moved, scratch, weights, contacts, limit - change)
    accepted = hopeful and change < limit
    if accepted:
        for link in range(len(links)):
            if tags[ends[link, 0]] != tags[ends[link, 1]]:
                links[link] = scratch.links[link]
        for i in moved:
            for j in range(len(tags) if tags[i] else 0):
                if tags[j] != tags[i] and (j < i or not tags[j]):
                    contacts[i, j] = contacts[j, i] = scratch.contacts[i, j]
    kept, lost = (
        ((scratch.joints, scratch.pose), (joints, pose))
        if accepted
        else ((joints, pose), (scratch.joints, scratch.pose))
    )
    for i in range(len(tags)):
        lost[0].owner[i], lost[0].bonus[i] = kept[0].owner[i], kept[0].bonus[i]
    for i in moved:
        if tags[i]:
            _copy_nucleotide(lost[0], lost[1], kept[0], kept[1], i, hopeful)
        tags[i], scratch.carried[i], scratch.turned[i], scratch.reshaped[i] = 0, 0, False, False
    return (change, new_spread) if accepted else (0.0, spread)
