"""HTTP routes: parse, call one action or query, render."""
