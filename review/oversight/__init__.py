"""The pages from which a tenant is watched and run: figures, sources, audit, settings and erasure."""
