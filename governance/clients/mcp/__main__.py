import sys

from governance.clients.mcp.cli import main

main(sys.argv[1:])
