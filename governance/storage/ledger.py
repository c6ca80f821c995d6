"""Ledger leaves, and the Merkle tree over them."""

from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

import rfc8785

from governance.errors import Damaged
from governance.models import Event, TreeNode
from governance.models.base import ROW_BITS, new_row
from governance.proofs import merkle
from governance.storage import sql, tenants, transactions

KEPT_LEVEL = 6  # subtrees of 64 leaves and up are stored
_GROWTH_STEP = 256  # subtrees of that level per transaction


def event_id(tenant_id: int, seq: int) -> int:
    return (tenant_id << ROW_BITS) + seq


def leaf_mac(tenant_id: int, leaf: bytes) -> bytes:
    return tenants.hasher("leaf", tenant_id).digest(leaf)[:16]


def event_from(tenant_id: int, entry: dict[str, Any], **links: Any) -> Event:
    """The row for a ledger entry. `links` are its memory, review and note."""
    leaf = rfc8785.dumps(entry)
    event = new_row(
        Event,
        tenant_id=tenant_id,
        leaf=leaf,
        mac=leaf_mac(tenant_id, leaf),
        **columns(tenant_id, entry),
        **links,
    )
    event.entry = entry
    return event


def columns(tenant_id: int, entry: dict[str, Any]) -> dict[str, Any]:
    """What an event's row repeats of its leaf."""
    return {
        "id": event_id(tenant_id, entry["seq"]),
        "seq": entry["seq"],
        "at": datetime.fromisoformat(entry["at"]),
        "type": entry["type"],
        "actor": entry["actor"],
        "source": entry.get("source", ""),
        "old_status": entry.get("old", ""),
        "new_status": entry.get("new", ""),
    }


def leaf_hashes(tenant_id: int, start: int, end: int) -> list[bytes]:
    """Of the events at the 0-based positions from `start` up to `end`. Nothing forged gets signed."""
    rows = sql.query(
        f"SELECT seq, leaf, mac FROM {Event._meta.db_table} WHERE id > %s AND id <= %s ORDER BY id",
        [event_id(tenant_id, start), event_id(tenant_id, end)],
    )
    sound = {
        seq for seq, leaf, mac in rows if leaf_mac(tenant_id, leaf) == mac and b'"seq":%d,' % seq in leaf
    }
    if len(sound) != end - start:
        bad = min(set(range(start + 1, end + 1)) - sound)
        raise Damaged(f"Event {bad} is missing or altered. Run `memdocket verify`.")
    return [merkle.leaf_hash(leaf) for _, leaf, _ in rows]


def subtrees(tenant_id: int) -> merkle.Subtree:
    """The tree, for roots and proofs. Quick as far as `grow` has got, and right beyond that."""

    @cache
    def subtree(level: int, position: int) -> bytes:
        if level >= KEPT_LEVEL:
            node = TreeNode.objects.filter(tenant_id=tenant_id, level=level, position=position).first()
            if node:
                return bytes(node.digest)
        if level > KEPT_LEVEL:
            return merkle.node_hash(subtree(level - 1, 2 * position), subtree(level - 1, 2 * position + 1))
        return merkle.Tree(leaf_hashes(tenant_id, position << level, (position + 1) << level)).root

    return subtree


def grow(tenant_id: int, size: int) -> None:
    """Store the subtrees that the first `size` leaves complete. Several hosts may do so at once."""
    lowest = TreeNode.objects.filter(tenant_id=tenant_id, level=KEPT_LEVEL).order_by("-position")
    last = lowest.values_list("position", flat=True).first()
    done, complete = (0 if last is None else last + 1), size >> KEPT_LEVEL
    for start in range(done, complete, _GROWTH_STEP):
        nodes = list(_new_nodes(tenant_id, range(start, min(start + _GROWTH_STEP, complete))))
        with transactions.writing():
            TreeNode.objects.bulk_create(nodes, ignore_conflicts=True)


def _new_nodes(tenant_id: int, positions: range) -> Iterator[TreeNode]:
    stored, new = subtrees(tenant_id), {}
    tree = merkle.Tree(leaf_hashes(tenant_id, positions.start << KEPT_LEVEL, positions.stop << KEPT_LEVEL))
    for lowest in positions:
        level, position, digest = KEPT_LEVEL, lowest, tree(KEPT_LEVEL, lowest - positions.start)
        while True:
            new[level, position] = digest
            yield TreeNode(tenant_id=tenant_id, level=level, position=position, digest=digest)
            if position % 2 == 0:
                break
            left = new.get((level, position - 1)) or stored(level, position - 1)
            level, position, digest = level + 1, position // 2, merkle.node_hash(left, digest)
