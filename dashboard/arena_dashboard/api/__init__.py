"""The JSON API. It describes itself at /api/v1/openapi.json."""

from apiflask.schema_adapters import registry

from arena_dashboard.api.reading import RequestAdapter

# A route picks its adapter when it is declared, so this must come before any of them.
registry.register("pydantic", RequestAdapter)
