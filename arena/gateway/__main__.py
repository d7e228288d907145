"""`python -m arena.gateway HOST PORT`: what `arena gateway` runs."""

import asyncio
import logging
import sys

from arena.gateway.server import serve
from arena.settings import load_settings
from arena.store.database import Store

if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s gateway: %(message)s")
    settings = load_settings()
    asyncio.run(serve(settings, Store.open(settings), sys.argv[1], int(sys.argv[2])))
