import pytest

from tests.support.matters import Matter

ODD_IDS = ["007", "=1+1", 'a,"b";c', "Ünï 文", "𝒳", "ｚ", "a", " a b ", "'-x", "<script>alert(1)</script>"]

REQUESTS = {
    "elusion": {"design": "elusion", "sensitivity": 0.9},
    "blind": {"design": "blind"},
    "sequential": {"design": "sequential"},
    "stratified": {
        "design": "two_sided",
        "stratify_by": {"field": "topic", "top": 1},
        "target_precision": 0.5,
    },
}


@pytest.fixture(scope="session", params=REQUESTS)
def finished(request, sqlite_service):
    """A second attempt with a history: a correction, a neutral code and an overturn."""
    with sqlite_service.client() as api:
        ids = [f"F{number}" for number in range(30)] + ODD_IDS
        matter = Matter(api, size=90, found=30, rejected=20, ids=ids)
        matter.draw(attempts=2).abandon()
        draw = matter.draw(**REQUESTS[request.param], size=50)
        draw.send({draw.ids[0]: "neutral", draw.ids[1]: "neutral"})
        draw.send({draw.ids[0]: "positive"})
        draw.label(draw.ids[2:])
        draw.send({draw.ids[2]: "neutral"})
        yield draw
