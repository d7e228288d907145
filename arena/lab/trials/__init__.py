"""Playing the text from the workshop's editor, without a database."""
