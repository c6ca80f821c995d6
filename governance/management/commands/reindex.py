from typing import Any

from tqdm import tqdm

from governance.actions import reindex
from governance.management import base


class Command(base.Command):
    help = "Build the search index anew from the sealed records."

    def handle(self, *args: Any, **options: Any) -> str:
        with tqdm(unit=" records", disable=None) as bar:
            reindex.rebuild_index(bar.update)
        return "The index is rebuilt."
