"""What the rest leans on: input checks, wording and progress reports."""
