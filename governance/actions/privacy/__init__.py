"""The privacy desk: legal holds, lifts, due dates and retention."""
