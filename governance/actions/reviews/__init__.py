"""A review's life: opened, claimed, decided and undone."""
