"""Memdocket as LangGraph's long-term memory. It needs the extra `langgraph`."""

from .store import MemdocketStore, NotStored, WriteHeld

__all__ = ["MemdocketStore", "NotStored", "WriteHeld"]
