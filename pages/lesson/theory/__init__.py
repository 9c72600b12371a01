"""The lesson's steps on why k matters and what the model is. Each has a `show()`."""
