import json
import lzma
import shutil
import subprocess
from copy import deepcopy
from hashlib import sha256
from itertools import cycle

import pytest
from scipy.stats import hypergeom
from typer.testing import CliRunner

from labelplan.certification.validation.verification import verify
from labelplan.cli import app
from labelplan.errors import InvalidInput
from tests.storage.write_release import RELEASES
from tests.support.matters import Matter
from tests.support.servers import need


def run_verify(folder, report, ids, name="population.csv"):
    (folder / "report.json").write_text(json.dumps(report))
    (folder / name).write_bytes(ids)
    arguments = ["verify", str(folder / "report.json"), str(folder / name)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def resealed(report):
    """As a forger would, by the published rule."""
    content = {name: value for name, value in report.items() if name not in ("digest", "generated_at")}
    return report | {"digest": sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()}


def nudged(value):
    if isinstance(value, str):
        return f"{value}0"
    return {bool: not value, int: value + 1, float: value * 0.9 + 0.001}[type(value)]


def forgeries(report, change=nudged, part=None, path=()):
    """The report with one value changed, for each value. Of a long list, only the first three."""
    part = part if path else report
    if isinstance(part, dict | list):
        for step in part if isinstance(part, dict) else range(min(len(part), 3)):
            yield from forgeries(report, change, part[step], (*path, step))
    elif part is not None:
        forged = holder = json.loads(json.dumps(report))
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = change(part)
        yield path, forged


@pytest.mark.parametrize("format", ["csv", "dat"])
def test_a_true_report_verifies(finished, tmp_path, format):
    report = finished.report()
    printed = run_verify(tmp_path, report, finished.download("population", format=format), f"ids.{format}")
    assert printed.startswith("Verified")
    assert report["statement"] in printed
    assert resealed(report) == report


@pytest.mark.parametrize("design", ["elusion", "blind", "sequential"])
def test_a_report_of_release_1_0_0_verifies_and_its_claim_cannot_be_changed(design):
    saved = json.loads(lzma.decompress((RELEASES / "1.0.0-reports.json.xz").read_bytes()))[design]
    report, sets = saved["report"], saved["sets"]
    assert verify(report, sets).recall.model_dump() == report["recall"]
    for change in ({"statement": report["statement"].replace("95%", "99%")}, {"rules": 2}):
        with pytest.raises(InvalidInput):
            verify(resealed(report | change), sets)


def test_unfinished_abandoned_and_stale_reports_verify_from_the_discard_pile_alone(sqlite_api, tmp_path):
    matter = Matter(sqlite_api)
    for design in ("elusion", "sequential"):
        draw = matter.draw(design=design)
        pile = "".join(f"{each}\r\n" for each in reversed(matter.pile)).encode("utf-8-sig")
        draw.label([*draw.ids[:5], draw.ids[30]])
        assert "Status: awaiting_labels" in run_verify(tmp_path, draw.report(), pile, "pile.txt")
        draw.abandon()
        draw.label(draw.ids[:60])
        matter.code(matter.found[:1], "negative")
        assert "no longer codes as relevant" in run_verify(tmp_path, draw.report(), pile, "pile.txt")
        matter.code(matter.found[:1], "positive")


def test_an_absurd_value_is_refused_without_a_crash(finished):
    report, sets = finished.report(), finished.sets()
    values = cycle([-1, 0, 0.3, 10**30, float("nan"), "", None, [], {}, "\ud800", float("inf")])
    for path, forged in forgeries(report, lambda _: next(values)):
        if forged != report and path != ("generated_at",):
            with pytest.raises(InvalidInput):
                verify(forged, sets)
                pytest.fail(f"{path} went unnoticed")


def test_any_changed_value_fails_and_a_new_digest_saves_no_count_bound_or_id(finished):
    trusted = {
        *("id", "corpus_id", "corpus_name", "review_name", "corpus_version", "ledger_position", "digest"),
        *("software_version", "generated_by", "ids_url", "population_url", "report_url"),
        *("elsewhere", "draws_on_copies", "proof_rounds", "stratify_by", "other_validations"),
    }
    sets = finished.sets()
    for path, forged in forgeries(finished.report()):
        is_recomputed = path[0] not in trusted and path[-1] not in (
            "key_id",
            "expected_recall",
            "expected_precision",
        )
        with pytest.raises(InvalidInput):
            verify(resealed(forged) if is_recomputed else forged, sets)
            pytest.fail(f"{path} went unnoticed")


def test_a_hidden_attempt_label_or_document_is_named(finished):
    report, sets = finished.report(), finished.sets()
    flipped = deepcopy(report["labels"])
    flipped[1]["value"] = "negative"
    for change, cause in (
        ({"other_validations": []}, "an attempt of this review is missing"),
        ({"other_validations": [], "attempt": 1}, "commitment"),
        ({"labels": flipped}, r"verdict\.counts|verdict_upload"),
        ({"statement": "Other words.", "generated_by": "0.1"}, "check again with '0.1'"),
        ({"draw": report["draw"][1:]}, r"draw\[0\]"),
    ):
        with pytest.raises(InvalidInput, match=cause):
            verify(resealed(report | change), sets)


def test_a_changed_missing_or_repeated_id_fails(finished):
    report, sets = finished.report(), finished.sets()
    for name, ids in sets.items():
        for changed, cause in (([*ids[1:], "new"], "hash"), (ids[1:], "whole"), ([*ids, ids[0]], "twice")):
            with pytest.raises(InvalidInput, match=cause):
                verify(report, sets | {name: changed})


@pytest.mark.parametrize("format", ["json", "csv", "txt"])
def test_the_sample_in_place_of_the_population_gets_the_right_address(finished, tmp_path, format):
    with pytest.raises(InvalidInput, match="/population"):
        run_verify(tmp_path, finished.report(), finished.download("ids", format=format), f"ids.{format}")


def test_a_bare_list_needs_no_suffix_and_as_a_csv_is_told_what_to_do(sqlite_api, tmp_path):
    matter = Matter(sqlite_api)
    report, pile = matter.draw().report(), "\n".join(matter.pile).encode()
    assert run_verify(tmp_path, report, pile, "pile").startswith("Verified")
    with pytest.raises(InvalidInput, match=r"or a \.txt"):
        run_verify(tmp_path, report, pile, "pile.csv")


def test_the_printed_commands_redo_the_draw_without_this_software(finished, tmp_path):
    need(shutil.which("sha256sum"), "sha256sum")
    report = finished.report()
    for name, ids in finished.sets().items():
        (tmp_path / f"{name}.txt").write_bytes("".join(f"{each}\n" for each in reversed(ids)).encode())
    commands = [step["command"] for step in report["explanation"]["redo"]]
    if report["design"] == "elusion":
        hits, sample, most, pile = map(int, commands.pop().partition("(")[2].split(",")[:4])
        assert hypergeom.cdf(hits, pile, most, sample) >= 0.025 > hypergeom.cdf(hits, pile, most + 1, sample)
    printed = subprocess.check_output(["sh", "-ec", "\n".join(commands)], cwd=tmp_path, text=True)
    assert printed.split()[::2] == [
        *(each["population_hash"] for each in report["strata"]),
        report["commitment"],
    ]
    drawn = tmp_path / ("all.drawn" if report["design"] in ("blind", "two_sided") else "discarded.drawn")
    assert drawn.read_text(encoding="utf-8").splitlines() == finished.ids
