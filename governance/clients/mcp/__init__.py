"""The MCP server: three sets of tools over the Python client, so it can bypass nothing."""
