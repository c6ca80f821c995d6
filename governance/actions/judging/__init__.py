"""Putting memories to the models: finding what each might outdate, asking, and keeping the answer true."""
