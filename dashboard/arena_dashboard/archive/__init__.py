"""Writing a contest's released results as a static site, from the same pages that the dashboard serves."""
