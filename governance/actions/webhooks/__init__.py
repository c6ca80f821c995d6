"""Telling other systems about reviews, tripwires and erasures."""
