"""How rows are sealed, indexed, locked and stored. No workflow."""
