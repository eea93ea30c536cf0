"""From a user's text, in any script and with any markup, to sentences, tokens and topic words."""

import random

import pytest
import yaml
from nltk.tokenize import PunktSentenceTokenizer

from tests import synthetic
from tests.test_own_splits import corpus_of
from tests.test_own_text import saved
from tgvae.config.corpus import Reading, Vocabulary
from tgvae.corpus import raw
from tgvae.corpus.prepared import Lexicon
from tgvae.corpus.scripts import AnyScript
from tgvae.corpus.tokeniser import Tokeniser, by_nltk, normalise
from tgvae.corpus.vocabulary import restrict
from tgvae.decoding.readable import readable
from tgvae.errors import UserError
from tgvae.project.init import init


def sentences_of(text, folder, suffix=".txt", **reading):
    saved(folder, {f"train/a{suffix}": text, "dev/a.txt": "v", "test/a.txt": "t"})
    corpus = corpus_of(folder, **reading)
    return " | ".join(map(corpus.lexicon.spell, corpus.splits["train"].sentences()))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Привет, мир. Ça va? नमस्ते दुनिया", "привет , мир . | ça va ? | नमस्ते दुनिया"),
        ("你好，世界。再见", "你 好 ， 世 界 。 | 再 见"),
        ("यह मैच है। हमने देखा।", "यह मैच है । | हमने देखा ।"),
        ("هل رأيت؟ نعم، رأيت؛ هذا.", "هل رأيت ؟ | نعم ، رأيت ؛ هذا ."),
        ("Բարեւ։ ሰላም። ¿Qué? «Bien»…", "բարեւ ։ | ሰላም ። | ¿ qué ? | « bien » …"),
        ("L’écran qu'on aime\u202f! Aujourd'hui", "l' écran qu' on aime ! | aujourd'hui"),
        ("col·lecció of £5—O'Brien's hy\xadphen", "col·lecció of £ 5 — o'brien 's hyphen"),
        ('RT @Ann_1: #Monday goal🍕👍🏽 "so 🇫🇷" is #1', "rt @ann_1 : #monday goal 🍕 👍🏽 “ so 🇫🇷 ” is # 1"),
        (
            "See (http://a.org/?b=1&copy=2), www.a.org or a@b.org.",
            "see ( http://a.org/?b=1&copy=2 ) , www.a.org or a@b.org .",
        ),
        (
            "A line that is wrapped by an editor at some\nwidth.",
            "a line that is wrapped by an editor at some width .",
        ),
        (
            '<h1>Top</h1><p class="x">R&D &amp; <b>m</b>ore<br />End</p><script>x()</script>',
            "top | r & d & more | end",
        ),
        ("It #39;s &lt;b&gt;bold&lt;/b&gt; &amp;amp; [new](https://a.org/b)", "it 's bold & new"),
        ("\x1b[32mGreen\x1b[0m text\x07", "green text"),
        ("If a <b and c> d", "if a < b and c > d"),
        ("One.\\n\\ntwo big\\news", "one . | two big news"),
    ],
)
def test_text_becomes_its_words(text, expected, tmp_path):
    assert sentences_of(text, tmp_path) == expected


def test_markdown_and_tokenised_text(tmp_path):
    page = "---\ntitle: x\n---\n# Top\n\n- **One** [link](a.md)\n- `two`\n"
    assert sentences_of(page, tmp_path / "a", ".md") == "top | one link | two"
    assert sentences_of("Don't, a.\tb.", tmp_path / "b", tokenised=True) == "don't, a. | b."


@pytest.mark.parametrize("text", ["L'écran coûte £5, dit-il…", "هل رأيت، هذا؟", "¿Qué «es» #esto?"])
def test_a_sentence_in_any_script_comes_back_from_its_tokens(text):
    assert readable(" ".join(AnyScript()(text)).split()) == text


def test_a_model_reads_new_text_as_its_own_corpus_was_read():
    unknown = [
        raw.documents(["#tag"], Lexicon(["</s>", "<unk>"], [], any_script=on))[1] for on in (False, True)
    ]
    assert unknown == [["#", "tag"], ["#tag"]]


def topic_words(lines, folder):
    """As the config that `init` writes has them."""
    path = saved(folder, {"a.txt": "\n".join(lines)})
    init(folder / "study", path, Reading(), None, None, None, False)
    settings = yaml.safe_load((folder / "study/config.yaml").read_text())["corpora"]["a"]["vocabulary"]
    lexicon = restrict(corpus_of(path), Vocabulary(**settings)).lexicon
    return set(lexicon.spell(lexicon.topic_words).split())


def drawn(words, count):
    draw = random.Random(0)
    return [" ".join(draw.choices(words, k=count)) for _ in range(300)]


def test_links_elisions_and_a_languages_stop_words_stay_out_of_the_topics(tmp_path):
    words = ["l'écran", "écran", "le", "de", "avec", "🍕", "#lundi", "https://a.org/b", "a@b.org", "،"]
    assert topic_words(drawn(words, 6), tmp_path) == {"écran", "🍕", "#lundi"}


def test_text_without_stop_words_keeps_its_most_frequent_words(tmp_path):
    rare = [f"word{number}" for number in range(3000)]
    lines = [f"said {line}" for line in drawn(["film", "election"] * 20 + rare, 40)]
    found = topic_words(lines, tmp_path)
    assert {"film", "election"} <= found
    assert "said" not in found  # it stands in every document


def test_a_script_without_spaces_is_refused(tmp_path):
    with pytest.raises(UserError, match="no spaces between words"):
        topic_words(drawn(["ภาษาไทยเป็นภาษาที่ไม่มีช่องว่าง"], 2), tmp_path)


def test_a_users_stop_words_stay_out_of_the_topics(corpus, tmp_path):
    path = saved(tmp_path, {"stop.txt": "\ufeffFishA\r\nfishb, fishc\r\n"})
    lexicon = restrict(corpus, Vocabulary(topic_min_documents=1, stop_words=str(path))).lexicon
    assert {"fisha", "fishb", "fishc", "fishd"} & set(lexicon.spell(lexicon.topic_words).split()) == {"fishd"}


def test_tokens_in_any_script_keep_every_letter():
    bits = ["a", "é", "я", "l'", "#", "@", "http://", "🍕", "।", "،", "—", ".", ",", "x", " ", " "]
    draw = random.Random(0)
    for text in ("".join(draw.choices(bits, k=12)) for _ in range(2000)):
        assert "".join(AnyScript()(text)).replace(" ", "") == text.replace(" ", "")


def test_the_tokeniser_equals_nltk_on_awkward_text():
    words = "a Word the Mr x cannot wanna n't 's 'tis U.S 3 é _ -- ... ''"
    bits = [*words.split(), *"'\".!?,:()-`$»\t\xa0"]
    tokeniser, draw = Tokeniser(synthetic.texts(5)), random.Random(0)
    punkt = PunktSentenceTokenizer(tokeniser.parameters)
    for text in (
        "".join(draw.choices([*bits, *[" ", ". "] * 3], k=draw.randint(1, 14))) for _ in range(3000)
    ):
        assert list(tokeniser(text)) == [by_nltk(s).lower() for s in punkt.tokenize(normalise(text))]
