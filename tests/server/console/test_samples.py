from playwright.sync_api import expect

from tests.support.documents import documents


def test_sample_takes_in_a_new_volume_and_one_out_of_scope_hides_no_other(console):
    mail = documents(60)
    corpus = console.api.corpus(mail[:40])
    sample, _ = console.api.sample(corpus, size=20)
    console.api.sample(corpus, size=2, population={"ids": [each["id"] for each in mail[:2]]})
    console.api.add(corpus, mail[40:])
    console.open(f"/samples/{sample['id']}")
    console.press("Enlarge")
    expect(console.figure("Sampled")).to_have_text("30")
    console.shows("Stratified by volume")

    review = console.api.review(corpus, population={"ids": [each["id"] for each in mail[2:]]})
    console.api.label(review, {each["id"]: each["topic"] == "safety" for each in mail[2:]})
    console.open(f"/reviews/{review}/estimates")
    console.shows("None of its documents is in the review's scope")
    console.shows("The sample has been enlarged since, to 30 documents")
    console.assert_usable()
