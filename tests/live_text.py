"""The words of a live element, as they are read on the screen."""

INLINE = ("strong", "em", "a", "bdi", None)


def plain_text(nodes):
    return "".join(map(_of_node, nodes or ()))


def _of_node(node):
    if isinstance(node, str):
        return node
    words = plain_text(node.get("holds"))
    return words if node.get("tag") in INLINE else f"{words} "
