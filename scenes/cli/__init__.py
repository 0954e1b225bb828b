"""The `animats` command. Each subcommand imports what it needs only when it runs, to start quickly."""
