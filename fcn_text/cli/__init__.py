"""The `fcn-text` command: one thin absl module for each subcommand."""
