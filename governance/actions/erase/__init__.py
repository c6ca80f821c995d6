"""Erasure: request, approve or decline; then apply, destroy, probe and certify."""

from governance.actions.erase.finishing import resume
from governance.actions.erase.paperwork import erase_paperwork, expire_declined
from governance.actions.erase.recovery import finish_interrupted, finish_under_way, replay, unrecorded
from governance.actions.erase.requests import ErasureResult, approve, decline, erase, request

__all__ = [
    "ErasureResult",
    "approve",
    "decline",
    "erase",
    "erase_paperwork",
    "expire_declined",
    "finish_interrupted",
    "finish_under_way",
    "replay",
    "request",
    "resume",
    "unrecorded",
]
