"""What a running arena does, with one folder for each feature. docs/architecture.md gives their order."""
