"""Against RFC 6962's definitions, written out as the RFC gives them."""

import hashlib

import pytest

from governance.proofs import merkle

SIZES = range(1, 35)
DATA = [b"leaf %d" % n for n in range(max(SIZES))]
LEAVES = [merkle.leaf_hash(each) for each in DATA]
TREE = merkle.Tree(LEAVES)
OTHER = bytes(32)


def split(n):
    return max(2**power for power in range(n) if 2**power < n)


def mth(data):
    if len(data) < 2:
        return hashlib.sha256(b"".join(b"\0" + each for each in data)).digest()
    k = split(len(data))
    return hashlib.sha256(b"\1" + mth(data[:k]) + mth(data[k:])).digest()


def path(m, data):
    if len(data) == 1:
        return []
    k = split(len(data))
    return [*path(m, data[:k]), mth(data[k:])] if m < k else [*path(m - k, data[k:]), mth(data[:k])]


def subproof(m, data, whole=True):
    if m == len(data):
        return [] if whole else [mth(data)]
    k = split(len(data))
    if m <= k:
        return [*subproof(m, data[:k], whole), mth(data[k:])]
    return [*subproof(m - k, data[k:], False), mth(data[:k])]


def spoiled(proof):
    yield [*proof, OTHER]
    for n in range(len(proof)):
        yield [*proof[:n], OTHER, *proof[n + 1 :]]
        yield proof[:n] + proof[n + 1 :]


def test_roots_of_trees_and_of_streams():
    frontier = merkle.Frontier()
    assert frontier.root == merkle.Tree([]).root == mth([])
    for size in SIZES:
        for level, position, digest in frontier.append(LEAVES[size - 1]):
            assert digest == mth(DATA[position << level : (position + 1) << level])
        assert frontier.root == merkle.root(size, TREE) == merkle.Tree(LEAVES[:size]).root == mth(DATA[:size])


@pytest.mark.parametrize("size", SIZES)
def test_inclusion(size):
    root = mth(DATA[:size])
    for index, leaf in enumerate(LEAVES[:size]):
        proof = merkle.inclusion_proof(index, size, TREE)
        assert proof == path(index, DATA[:size])
        assert [n for n in range(-1, size + 1) if merkle.verify_inclusion(leaf, n, size, proof, root)] == [
            index
        ]
        assert not merkle.verify_inclusion(OTHER, index, size, proof, root)
        assert not any(merkle.verify_inclusion(leaf, index, size, each, root) for each in spoiled(proof))


@pytest.mark.parametrize("size", SIZES)
def test_consistency(size):
    for old in range(1, size + 1):
        assert merkle.consistency_proof(old, size, TREE) == subproof(old, DATA[:size])
        proof, then, now = subproof(old, DATA[:size]), mth(DATA[:old]), mth(DATA[:size])
        assert merkle.verify_consistency(old, size, proof, then, now)
        wrong = [(proof, OTHER, now), (proof, then, OTHER), *((each, then, now) for each in spoiled(proof))]
        assert not any(merkle.verify_consistency(old, size, *each) for each in wrong)


def test_no_proof_is_made_outside_the_tree():
    with pytest.raises(ValueError, match="no leaf 3"):
        merkle.inclusion_proof(3, 3, TREE)
    with pytest.raises(ValueError, match="does not extend"):
        merkle.consistency_proof(4, 3, TREE)


@pytest.mark.parametrize("size", range(1, 14))
def test_the_proofs_of_its_ends_prove_a_range_and_no_other(size):
    data = DATA[:size]
    for first in range(size):
        for last in range(first, size):
            leaves, given = LEAVES[first : last + 1], (path(first, data), path(last, data), mth(data))
            assert merkle.verify_range(leaves, first, size, *given)
            for at in range(len(leaves)):
                assert not merkle.verify_range([*leaves[:at], OTHER, *leaves[at + 1 :]], first, size, *given)
                assert not merkle.verify_range(leaves[:at] + leaves[at + 1 :], first, size, *given)
