"""Shared utilities: input checks, wording and progress reports."""
