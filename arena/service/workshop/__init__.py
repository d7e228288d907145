"""The workshop: drafts, private trials of their text, and the steps. Nothing here enters a rating."""
