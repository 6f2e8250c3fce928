import pytest

_READ = """async ([reader, ...given]) => {
  const numbers = await import("/console/ui/numbers.js");
  try { return numbers[reader](...given); } catch (error) {
    if (error instanceof numbers.Mistyped) return error.message;
    throw error;
  }
}"""
RECALL, RICHNESS = (0.1, 0.9999), (1e-6, 0.9999)


@pytest.fixture(scope="module")
def read(page, sqlite_service):
    page.goto(sqlite_service.url)
    return lambda *arguments: page.evaluate(_READ, arguments)


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (
            60_000,
            [
                "60000",
                "60,000",
                "60 000",
                "60\u202f000",
                "60'000",
                "60k",
                " 60 K ",
                "60,000.00",
                "６００００",
            ],
        ),
        (
            1_200_000,
            ["1,200,000", "1.200.000", "12,00,000", "1.2m", "1,2M", "1.200m", "1.2 million", "1,200k"],
        ),
    ],
)
def test_counts(read, value, spellings):
    assert {text: read("readCount", text) for text in spellings} == dict.fromkeys(spellings, value)


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (1.5, ["$1.50", "1.5", "1,50 €", "£ 1.50", "C$1.50", "CHF 1.50", "1,50 EUR"]),
        (1234.5, ["$1,234.50", "1.234,50", "1 234,5"]),
        (0.125, ["0.125", "0,125", "$.125"]),
        (50_000, ["$50k", "$50,000"]),
    ],
)
def test_money(read, value, spellings):
    assert {text: read("readMoney", text) for text in spellings} == dict.fromkeys(spellings, value)


@pytest.mark.parametrize(
    ("limits", "value", "spellings"),
    [
        (RECALL, 0.95, ["95%", "95", "0.95", ".95", "0,95", "95 %", "95 percent"]),
        (RECALL, 0.9999, ["99.99", "0.9999"]),
        (RICHNESS, 0.07, ["7", "7%"]),
        (RICHNESS, 0.01, ["1"]),
        (RICHNESS, 0.005, ["0.5%", "0,5 %"]),
        ((0.001, 0.25), 0.02, ["±2%", "+/- 2", "0.02"]),
    ],
)
def test_rates(read, limits, value, spellings):
    assert {text: read("readRate", text, *limits) for text in spellings} == dict.fromkeys(spellings, value)


def test_lists(read):
    spellings = ["50, 100, 1,000", "50 100 1000", "50; 100; 1k", "50, 100, 1000,"]
    assert [read("readCounts", text) for text in spellings] == [[50, 100, 1000]] * 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["readCounts", "50,100,200"], "one number or several?"),
        (["readCount", "60.000"], "Is that 60,000 or 60?"),
        (["readMoney", "$1.125"], "Is that 1,125 or 1.1250?"),
        (["readRate", "0.5", *RICHNESS], "Is that 0.5% or 50%?"),
        (["readRate", "0.95%", *RECALL], "from 10% to 99.99%"),
        (["readRate", "100", *RECALL], "from 10% to 99.99%"),
        (["readCount", "60,00"], "Type a number"),
        (["readCount", "6,0000"], "Type a number"),
        (["readCount", "1,234 567"], "Type a number"),
        (["readCount", "2.5"], "whole number"),
        (["readCount", "-5"], "negative"),
        (["readCount", "9" * 20], "too large"),
        (["readCount", "sixty"], "such as 60,000"),
        (["readCount", "k"], "such as 60,000"),
        (["readMoney", "5 MIL"], "such as $60"),
        (["readMoney", "5%"], "such as $60"),
    ],
)
def test_ambiguous_or_faulty_entry_gets_a_message(read, arguments, message):
    assert message in read(*arguments)
