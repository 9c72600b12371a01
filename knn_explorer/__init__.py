"""The command that serves the app."""
