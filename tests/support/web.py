"""HTTP that waits for a service. On a busy machine a first answer can take longer than httpx's usual 5 seconds."""

from functools import partial

import httpx

Client, get, post, put = (partial(call, timeout=60) for call in (httpx.Client, httpx.get, httpx.post, httpx.put))
TransportError = httpx.TransportError
