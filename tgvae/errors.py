"""The error that users are meant to see."""


class UserError(Exception):
    """A fault that the user can mend. The message names the cause and the fix, and no traceback is shown."""
