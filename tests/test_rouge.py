"""ROUGE against the Perl script itself, which the package rouge-metric ships."""

import random
import shutil

import pytest

from scripts.bench.perl import perl_rouge
from tgvae.metrics.rouge import rouge

AWKWARD = """the The cat cats running ran dying died skies sky agreed agreement agreements governmental
government govern settlement settle environmental environment presidential president professional
profession conditional yields yearly played plays analogies possibly possible
U.S. u.s 1,000 3.5% 1990s ## well-known re-elected - --
café cafe naïve ZÜRICH don't 's <unk> UNK $ 5 _x_ — “quoted” Привет 南京 İstanbul""".split()  # noqa: SIM905


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
@pytest.mark.parametrize(("count", "byte_limit"), [(1, None), (4, None), (1, 20), (4, 75)])
def test_equals_the_perl_script(count, byte_limit, tmp_path):
    draw = random.Random(count)

    def text():
        return " ".join(draw.choices(AWKWARD, k=draw.choice([0, 1, 2, 8, 20, 30])))

    outputs, references = [text() for _ in range(150)], [[text() for _ in range(count)] for _ in range(150)]
    expected = perl_rouge(outputs, references, tmp_path, *(["-b", str(byte_limit)] if byte_limit else []))
    for column, recall in enumerate((True, False)):
        for score, items in zip(rouge(outputs, references, recall, byte_limit, True), expected, strict=True):
            assert sorted(score.parts) == pytest.approx(sorted(items[:, column]), abs=0.002)
            assert score.value == pytest.approx(items[:, column].mean(), abs=0.001)


def test_references_are_pooled_by_hand():
    scores = rouge(["a b c"], [["a b", "c x y z"]], recall=True)
    assert [score.value for score in scores] == pytest.approx([100 * 3 / 6, 100 * 1 / 4, 100 * 3 / 6])


@pytest.mark.parametrize("text", ["Привет большой мир", "南京市长江大桥", "नमस्ते दुनिया", "مرحبا بالعالم"])
def test_every_script_counts(text):
    assert [score.value for score in rouge([text], [[text]])] == [100] * 3
    assert rouge([text], [[text]], ascii_only=True)[0].value == 0


def test_letters_with_marks_stay_whole_in_either_normal_form():
    assert rouge(["cafe\u0301 naïve"], [["CAFÉ na"]])[0].value == 50


def test_the_interval_is_the_bootstrap_of_the_mean():
    score = rouge(["a", "b"] * 200, [["a"]] * 400)[0]
    assert score.interval == pytest.approx((50 - 1.96 * 50 / 20, 50 + 1.96 * 50 / 20), abs=0.6)
