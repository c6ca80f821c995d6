"""The pairs that the judge's heads are fitted on, and the script that fits them."""
