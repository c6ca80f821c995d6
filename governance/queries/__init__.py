"""The only readers. Access rules are applied here, in `access`."""
