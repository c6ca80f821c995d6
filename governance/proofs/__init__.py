"""Sealing, Merkle trees, signed notes and certificates. No Django."""
