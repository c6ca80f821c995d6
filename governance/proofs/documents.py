"""A document's Merkle tree: one salted leaf a sentence.

A leaf's data is a version byte, a 32-byte salt, and the sentence in UTF-8. Once the salt is destroyed,
the leaf hash still holds its place in the tree but confirms no guess at the sentence.
"""

import base64
import os
from collections.abc import Sequence
from typing import Any, TypeVar

from governance.proofs import merkle

VERSION = b"\x01"
T = TypeVar("T")


def new_salt() -> str:
    return base64.b64encode(os.urandom(32)).decode()


def leaf(salt: str, sentence: str) -> bytes:
    return merkle.leaf_hash(VERSION + base64.b64decode(salt) + sentence.encode())


def proof(tree: merkle.Tree, position: int) -> dict[str, Any]:
    path = merkle.inclusion_proof(position, tree.size, tree)
    return {
        "index": position,
        "leaf": base64.b64encode(tree(0, position)).decode(),
        "proof": [base64.b64encode(node).decode() for node in path],
    }


def proved(cited: Sequence[T], at_most: int) -> list[T]:
    """The sentences that a receipt has proofs for. Those of the two ends prove all between them."""
    return list(cited) if len(cited) <= at_most else [cited[0], cited[-1]]


def proves(given: dict[str, Any], leaf_hash: bytes, position: int, size: int, root: bytes) -> bool:
    named = (given["index"], base64.b64decode(given["leaf"])) == (position, leaf_hash)
    return named and merkle.verify_inclusion(leaf_hash, position, size, _path(given), root)


def prove_all(
    given: Sequence[dict[str, Any]], leaves: Sequence[bytes], first: int, size: int, root: bytes
) -> bool:
    """Whether the first and last of a receipt's proofs put all these leaves in their places."""
    return merkle.verify_range(leaves, first, size, _path(given[0]), _path(given[-1]), root)


def _path(given: dict[str, Any]) -> list[bytes]:
    return [base64.b64decode(node) for node in given["proof"]]
