"""Erasure: request, approve or decline, destroy, probe and certify."""


def finish_interrupted() -> None:
    """Nothing can start an erasure yet, so there is none to finish."""
