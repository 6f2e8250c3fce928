"""Allowing for a final reader who errs. Validations and the running proof share these rules.

`readings` are one drawn document's labels since the draw, oldest first. Each is true if it shows an error
in the review: a hit.
"""

from collections.abc import Sequence


def awaits_second_look(readings: Sequence[bool]) -> bool:
    """Whether the document has been read once, as a hit."""
    return list(readings) == [True]


def after_second_look(readings: Sequence[bool]) -> list[bool]:
    """The readings without a first hit that another reading has followed. No later hit is taken back."""
    return list(readings[1:] if len(readings) > 1 and readings[0] else readings)


def with_sensitivity(recall: float, sensitivity: float) -> float:
    """The recall, if the final reader recognises only that share of the missed documents."""
    if sensitivity == 1:
        return recall
    return recall / (recall + (1 - recall) / sensitivity)


def before_sensitivity(target: float, sensitivity: float) -> float:
    """The recall that the labels must show for `with_sensitivity` to give the target."""
    return with_sensitivity(target, 1 / sensitivity)
