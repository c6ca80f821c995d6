"""RFC 6962 Merkle trees: roots, inclusion proofs and consistency proofs.

Nothing here needs all the leaves. A tree is given as a function from a complete subtree to its hash, so
the ledger can answer from stored nodes and a document from memory.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from governance.proofs.sealing import sha256

HASH_SIZE = 32
EMPTY_ROOT = sha256(b"")

Subtree = Callable[[int, int], bytes]
"""(level, position) to the hash of the 2**level leaves that start at position * 2**level."""


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data)


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right)


class Tree:
    """A whole tree in memory. It is a `Subtree`."""

    def __init__(self, leaf_hashes: Sequence[bytes]) -> None:
        self.size = len(leaf_hashes)
        self._levels = [list(leaf_hashes)]
        while len(below := self._levels[-1]) > 1:
            self._levels.append(list(map(node_hash, below[::2], below[1::2])))

    def __call__(self, level: int, position: int) -> bytes:
        return self._levels[level][position]

    @property
    def root(self) -> bytes:
        return root(self.size, self)


class Frontier:
    """The root of a stream of leaves, keeping one hash a level."""

    def __init__(self) -> None:
        self.size = 0
        self._peaks: list[bytes] = []

    def append(self, leaf: bytes) -> list[tuple[int, int, bytes]]:
        """Take a leaf hash. Returns the level, position and hash of each subtree that it completes."""
        level, position, digest = 0, self.size, leaf
        completed = [(level, position, digest)]
        while position % 2:
            level, position, digest = level + 1, position // 2, node_hash(self._peaks.pop(), digest)
            completed.append((level, position, digest))
        self._peaks.append(digest)
        self.size += 1
        return completed

    @property
    def root(self) -> bytes:
        if not self._peaks:
            return EMPTY_ROOT
        return reduce(lambda right, left: node_hash(left, right), reversed(self._peaks))


def root(size: int, subtree: Subtree) -> bytes:
    return _range_hash(0, size, subtree) if size else EMPTY_ROOT


def inclusion_proof(index: int, size: int, subtree: Subtree) -> list[bytes]:
    if not 0 <= index < size:
        raise ValueError(f"a tree of {size} leaves has no leaf {index}")
    siblings, _ = _descend(index, size, until=lambda start, end: end - start == 1)
    return [_range_hash(*sibling, subtree) for sibling in siblings]


def consistency_proof(old: int, size: int, subtree: Subtree) -> list[bytes]:
    if not 1 <= old <= size:
        raise ValueError(f"a tree of {size} leaves does not extend one of {old}")
    siblings, last = _descend(old - 1, size, until=lambda start, end: end == old)
    # A last subtree that starts at 0 is the old tree itself, whose root the verifier has.
    return [_range_hash(*span, subtree) for span in ([last] if last[0] else []) + siblings]


def verify_inclusion(leaf_hash: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes) -> bool:
    if not 0 <= index < size or not _are_hashes(leaf_hash, root, *proof):
        return False
    siblings, _ = _descend(index, size, until=lambda start, end: end - start == 1)
    if len(siblings) != len(proof):
        return False
    digest = leaf_hash
    for (start, _), node in zip(siblings, proof, strict=True):
        digest = node_hash(node, digest) if start < index else node_hash(digest, node)
    return digest == root


def verify_consistency(old: int, size: int, proof: Sequence[bytes], old_root: bytes, root: bytes) -> bool:
    """Whether the tree of `size` leaves starts with the one of `old` leaves (RFC 6962, 2.1.2)."""
    if not 1 <= old <= size or not _are_hashes(old_root, root, *proof):
        return False
    siblings, last = _descend(old - 1, size, until=lambda start, end: end == old)
    nodes = list(proof) if last[0] else [old_root, *proof]
    if len(nodes) != len(siblings) + 1:
        return False
    then = now = nodes[0]
    for (start, _), node in zip(siblings, nodes[1:], strict=True):
        if start < old:
            then, now = node_hash(node, then), node_hash(node, now)
        else:
            now = node_hash(now, node)
    return (then, now) == (old_root, root)


def verify_range(
    leaf_hashes: Sequence[bytes],
    first: int,
    size: int,
    first_proof: Sequence[bytes],
    last_proof: Sequence[bytes],
    root: bytes,
) -> bool:
    """Neighbouring leaves. The inclusion proofs of the two at the ends hold all that lies outside."""
    last = first + len(leaf_hashes) - 1
    if not 0 <= first <= last < size or not _are_hashes(*leaf_hashes):
        return False
    outside: dict[tuple[int, int], bytes] = {}
    for index, proof in ((first, first_proof), (last, last_proof)):
        if not verify_inclusion(leaf_hashes[index - first], index, size, proof, root):
            return False
        siblings, _ = _descend(index, size, until=lambda start, end: end - start == 1)
        outside.update(zip(siblings, proof, strict=True))

    def digest(start: int, end: int) -> bytes:
        if end <= first or start > last:
            return outside[start, end]
        if end - start == 1:
            return leaf_hashes[start - first]
        middle = _middle(start, end)
        return node_hash(digest(start, middle), digest(middle, end))

    return digest(0, size) == root


def _are_hashes(*values: bytes) -> bool:
    return all(len(value) == HASH_SIZE for value in values)


def _middle(start: int, end: int) -> int:
    """The left side takes the largest power of two that is less than the whole."""
    return start + (1 << (end - start - 1).bit_length() - 1)


def _range_hash(start: int, end: int, subtree: Subtree) -> bytes:
    width = end - start
    if width.bit_count() == 1:
        return subtree(width.bit_length() - 1, start // width)
    middle = _middle(start, end)
    return node_hash(_range_hash(start, middle, subtree), _range_hash(middle, end, subtree))


def _descend(
    index: int, size: int, until: Callable[[int, int], bool]
) -> tuple[list[tuple[int, int]], tuple[int, int]]:
    """Walk from the root towards a leaf: the leaf ranges passed by, lowest first, and the one reached."""
    start, end, siblings = 0, size, []
    while not until(start, end):
        middle = _middle(start, end)
        siblings.append((middle, end) if index < middle else (start, middle))
        start, end = (start, middle) if index < middle else (middle, end)
    return siblings[::-1], (start, end)
