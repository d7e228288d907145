"""`python -m arena.gateway HOST PORT`: what `arena gateway` runs."""

import asyncio
import sys

from arena.startup import quick_imports

with quick_imports():
    from arena.gateway.server import serve
    from arena.service.admin.logs import start_logging
    from arena.settings import load_settings
    from arena.store.database import Store

if __name__ == "__main__":
    settings = load_settings()
    start_logging(settings, "gateway")
    asyncio.run(serve(settings, Store.open(settings), sys.argv[1], int(sys.argv[2])))
