"""What to tell the user about an exception that was not written for them."""

import errno
import re

from sqlalchemy import exc

from labelplan.errors import Conflict, LabelplanError, NotStored, OutOfSpace, Unavailable

DATABASE_DOWN = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
# `numpy.save` gives no errno.
_NUMPY_SHORT_WRITE = re.compile(r"\d+ requested and \d+ written|Not enough free space")


def explain(error: BaseException) -> LabelplanError:
    """Never repeats the exception's own message, which may quote a document."""
    if isinstance(error, LabelplanError):
        return error
    if _disk_is_full(error):
        return OutOfSpace("Nothing was stored. Free some space in the data folder, then send it again.")
    if isinstance(error, DATABASE_DOWN):
        return Unavailable("The database did not answer. Try again, with the same Idempotency-Key.")
    if isinstance(error, exc.IntegrityError):
        return Conflict("Another request changed or deleted the same thing at the same moment. Try again.")
    if isinstance(error, NotStored):
        return LabelplanError(
            "A file of the corpus is not in the store. The operator must check that the data folder, or "
            "LABELPLAN_STORAGE_URL, is the one that belongs with this database."
        )
    if isinstance(error, MemoryError):
        return LabelplanError("The service ran out of memory. Use a smaller population or a larger machine.")
    return LabelplanError("The service met a fault of its own. Its log has the traceback.")


def _disk_is_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT) or bool(_NUMPY_SHORT_WRITE.match(str(error)))
    cause = getattr(error, "orig", None)
    return (
        getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(cause, "sqlstate", "") == "53100"
    )
