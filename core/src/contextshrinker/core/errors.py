"""The errors that users are meant to read."""


class ContextShrinkerError(Exception):
    """A failure whose message names the cause and the fix. Users see it without a traceback."""


class UnreadableFileError(ContextShrinkerError):
    """One file is past a limit or cannot be parsed. It is skipped, and the rest is indexed."""


class WorkerLostError(ContextShrinkerError):
    """A worker crashed, ran out of time, or met an error that nobody expected."""
