"""The pages in other languages than English. Each has one gettext catalogue in this folder."""
