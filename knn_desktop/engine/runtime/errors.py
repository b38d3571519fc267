"""How work is refused."""


class InputError(ValueError):
    """A refusal. Its message is one line that names the cause and, where it can, the cure."""
