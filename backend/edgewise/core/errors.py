"""The errors that users meet. Each message names the cause and the remedy."""


class EdgewiseError(Exception):
    """The root of every error whose message is written for users."""


class InputError(EdgewiseError):
    """A file or an option cannot be used as given."""


class LimitError(EdgewiseError):
    """The input is past a stated limit."""
