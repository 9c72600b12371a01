"""Three questions that students ask about KNN. Each module has a `show()`."""
