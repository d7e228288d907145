"""One module for each use case, shared by the commands, the worker, the pages and the API."""
