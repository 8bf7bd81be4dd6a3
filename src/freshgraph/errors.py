"""The failures that a user can meet. Each names its cause and its mend."""

from collections.abc import Callable, Sequence

SCHEMA = 1  # of all JSON that a command prints, a failure's too


class FreshgraphError(Exception):
    """The work could not be done."""

    exit_code = 2

    def __init__(self, cause: str, mend: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(cause, mend, candidates)
        self.cause = cause
        self.mend = mend
        self.candidates = list(candidates)

    def __str__(self) -> str:
        sentence = f"{self.cause} {self.mend}".strip()
        return "\n  ".join([sentence, *self.candidates])

    def json(self) -> dict[str, object]:
        about = {"cause": self.cause, "mend": self.mend, "candidates": self.candidates}
        return {"schema": SCHEMA, "error": {"code": self.exit_code, **about}}


class Ambiguous(FreshgraphError):
    """A name fits several things; `candidates` holds a target for each."""

    exit_code = 3


class NoMatch(FreshgraphError):
    """A name fits nothing; `candidates` holds near ones."""

    exit_code = 4


class Cancelled(FreshgraphError):
    """The caller gave up while a child process ran."""


class Bug(FreshgraphError):
    """An exception that nothing expected."""

    exit_code = 70


def explained(error: Exception, log_bug: Callable[[], str]) -> FreshgraphError:
    """Any exception as a failure. `log_bug` keeps the traceback in flight, and says where."""
    if isinstance(error, FreshgraphError):
        return error
    if isinstance(error, OSError):
        return from_os_error(error)
    cause = f"This is a bug in freshgraph: {type(error).__name__}: {error}."
    return Bug(cause, f"Please report it with {log_bug()}")


def from_os_error(error: OSError) -> FreshgraphError:
    """Put what the operating system refused into a sentence with a mend."""
    import errno

    where = f" ({error.filename})" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return FreshgraphError(
            f"The disk is full{where}.", "Free some space (`freshgraph gc` helps) and try again."
        )
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return FreshgraphError(
            f"{error.strerror}{where}.",
            "Make that path writable, or close the program that has it open. "
            "FRESHGRAPH_STORE moves the store to another folder.",
        )
    return FreshgraphError(f"{error.strerror or error}{where}.", "Check that path and try again.")
