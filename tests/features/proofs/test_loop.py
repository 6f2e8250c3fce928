"""A proof from its target to its verdict."""

from tests.support.proofs import Proving


def test_the_loop_ends_in_a_proof_that_verifies(api, tmp_path):
    proving = Proving(api, hidden=3)
    start = proving.get()
    assert (start["status"], start["recall"]) == ("open", {"estimate": None, "low": 0})

    read = proving.prove()

    proof = proving.get()
    assert proof["recall"]["estimate"] >= proof["recall"]["low"] >= 0.8
    assert len(read) < 500
    assert proof["remaining"]["labels"] == {"low": 0, "expected": 0, "high": 0}
    assert [each["rounds"] for each in proof["history"]] == list(range(proof["rounds_counted"] + 1))
    assert proof["statement"] in proving.verified(tmp_path)
    assert "is proved" in api.refused("POST", f"{proving.url}/batches", 409, json={"goal": "prove"})
