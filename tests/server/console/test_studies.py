from playwright.sync_api import expect

from tests.support.documents import documents


def test_study_shows_auc_by_budget_and_the_overlap(console):
    console.open(f"/corpora/{console.api.corpus(documents(150))}/studies")
    console.press("Run the study")
    expect(console.field("Field with the coding")).to_have_accessible_description("Choose one.")
    console.field("Field with the coding").select_option("topic")
    console.page.get_by_role("group", name="Values that mean relevant").get_by_label("safety (30)").check()
    console.field("A blank means not relevant").check()
    console.field("k-means").uncheck()
    console.unfold("More options")
    console.fill({"Budgets": "10, 20", "Repeats": "2"})
    console.press("Run the study")

    tip = console.read_chart("AUC by", "End")
    study = console.record()
    assert study["parameters"]["blank_is_negative"]
    [cell] = (each for each in study["cells"] if (each["method"], each["budget"]) == ("coverage", 20))
    assert f"Coverage: {cell['auc']['estimate']:.3f}" in tip
    expect(console.main.locator(".heat tbody th")).to_have_count(4)
    methods = [arm["method"] for arm in study["overlap"]["arms"]]
    share = study["overlap"]["shares"][methods.index("coverage")][methods.index("random")]
    row = console.main.locator(".heat tbody tr", has_text="Coverage")
    assert abs(int(row.locator("td").last.inner_text().rstrip("%")) - 100 * share) < 0.51
    assert console.download("Download").startswith("method,")
    console.assert_usable()
