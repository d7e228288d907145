"""The `arena` command. Commands import what they need when run, so that `arena --help` is quick."""
