"""The sandbox that confines a stranger's code. docs/sandbox.md says what it promises."""
