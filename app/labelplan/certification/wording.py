"""Numbers and phrases for statements. A limit is rounded outwards, so a sentence never claims too much."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

from labelplan.stats.inputs import Guarantee, Sides


def given(rate: float) -> str:
    """A rate that the user typed, with every digit."""
    return f"{(Decimal(str(rate)) * 100).normalize():f}%"


def about(rate: float, rounding: str = ROUND_HALF_EVEN) -> str:
    """One decimal, or two significant digits under 1%. Only an upper limit is ever rounded up to 100%."""
    if 0.999 < rate < 1 and rounding == ROUND_HALF_EVEN:
        return "99.9%"
    percent = Decimal(f"{rate:.14g}") * 100
    step = Decimal(1).scaleb(min(percent.adjusted() - 1, -1))
    return f"{percent.quantize(step, rounding).normalize():f}%"


def at_least(rate: float) -> str:
    return about(rate, ROUND_FLOOR)


def at_most(rate: float) -> str:
    return about(rate, ROUND_CEILING)


def limits(low: float, high: float, sides: Sides) -> str:
    return {
        "two": f"between {at_least(low)} and {at_most(high)}",
        "lower": f"at least {at_least(low)}",
        "upper": f"at most {at_most(high)}",
    }[sides]


def amount(value: float) -> str:
    """Hours and days have a decimal only while it matters."""
    step = Decimal("0.1" if value < 10 else 1)
    return f"{Decimal(str(value)).quantize(step):,f}".removesuffix(".0")


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def documents(count: float) -> str:
    return counted(count, "document")


def trusting_labels(sensitivity: float = 1) -> str:
    """How a statement ends."""
    trust = "taking the sample's labels as correct"
    if sensitivity == 1:
        return trust
    return f"{trust} except that they may recognise as few as {given(sensitivity)} of the missed documents"


def assurance(confidence: float, guarantee: Guarantee, method: str) -> str:
    """How a statement begins."""
    if guarantee == "approximate":
        return f"By the {method.title()} approximation, at a nominal {given(confidence)} confidence"
    return f"With {given(confidence)} confidence"
