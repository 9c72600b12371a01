"""Charts and planes, and how they reach the browser."""
