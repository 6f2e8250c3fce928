"""The screen rounds as the statements and printed pages do."""

import random

from labelplan.certification import wording

_WRITE = """async ([rates, amounts]) => {
  const format = await import("/console/ui/format.js");
  const percents = (rate) => [undefined, "floor", "ceil"].map((mode) => format.percent(rate, mode));
  return [rates.map(percents), amounts.map((value) => [format.amount(value), format.count(value)])];
}"""


def test_rates_hours_and_counts_read_the_same_everywhere(page, sqlite_service):
    rng = random.Random(1)
    rates = [0, 1, 0.99996, 0.00004, 0.999, 0.0125, 0.00125, 0.1 + 0.7, 0.00999]
    rates += [rng.random() ** rng.choice((1, 4, 9)) for _ in range(300)]
    amounts = [0, 0.25, 0.35, 2.5, 9, 9.96, 10.5, 11.5, 12_345.5]
    page.goto(sqlite_service.url)
    percents, others = page.evaluate(_WRITE, [rates, amounts])
    assert percents == [[wording.about(x), wording.at_least(x), wording.at_most(x)] for x in rates]
    assert others == [[wording.amount(x), f"{x:,.0f}"] for x in amounts]
    assert (percents[2][0], percents[3][0]) == ("99.9%", "0.004%")
