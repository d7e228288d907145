"""How `@blueprint.input` reads a request's model."""

from typing import Any

from apiflask.schema_adapters.pydantic import PydanticAdapter
from flask import Request
from werkzeug.datastructures import CombinedMultiDict

from arena.service.requests import RequestModel
from arena_dashboard.context import from_fields


class RequestAdapter(PydanticAdapter):
    """APIFlask's own would refuse an empty body, and keep only the first value of a field that is repeated."""

    def validate_input(self, request: Request, location: str, **_: Any) -> RequestModel:
        assert issubclass(self.model_class, RequestModel)
        if location == "json":
            return self.model_class.read(request.get_json() if request.get_data() else {})
        fields = request.args if location == "query" else CombinedMultiDict[str, Any]([request.files, request.form])
        return from_fields(self.model_class, fields)
