"""A document's Merkle tree: one salted leaf a sentence.

A leaf's data is a version byte, a 32-byte salt, and the sentence in UTF-8. Once the salt is destroyed,
the leaf hash still holds its place in the tree but confirms no guess at the sentence.
"""

import base64
import os
from typing import Any

from governance.proofs import merkle

VERSION = b"\x01"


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


def proves(given: dict[str, Any], leaf_hash: bytes, position: int, size: int, root: bytes) -> bool:
    path = [base64.b64decode(node) for node in given["proof"]]
    named = (given["index"], base64.b64decode(given["leaf"])) == (position, leaf_hash)
    return named and merkle.verify_inclusion(leaf_hash, position, size, path, root)
