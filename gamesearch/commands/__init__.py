"""The subcommands. Each has `configure(parser)` and `run(args)`, and imports late to start fast."""
