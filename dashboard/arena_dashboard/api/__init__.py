"""The JSON API. It describes itself at /api/v1/openapi.json."""
