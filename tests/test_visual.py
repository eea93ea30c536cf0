"""Pictures and clips: coloured squares, a tiny network, and the COCO caption scorer."""

import json
import random
import subprocess
import sys

import av
import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from PIL import Image
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

import tgvae
from tests.project import Project
from tgvae.config.corpus import Reading
from tgvae.corpus.encode import read
from tgvae.metrics.captions import caption_scores
from tgvae.models.captioners.scn import GATES, ComposedLSTM
from tgvae.visual.frames import frames

COLOURS = {
    "red": (255, 0, 0),
    "green": (0, 255, 0),
    "blue": (0, 0, 255),
    "white": (255,) * 3,
    "black": (0,) * 3,
}
COLOURS |= {"yellow": (255, 255, 0), "pink": (255, 0, 255), "cyan": (0, 255, 255)}


def write_clip(path, colours):
    with av.open(path, "w") as clip:
        stream = clip.add_stream("mpeg4", 10, width=32, height=32)
        for colour in colours:
            clip.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (32, 32), colour))))
        clip.mux(stream.encode())


def test_scn_equals_an_lstm_whose_matrices_are_summed_over_tags():
    lstm, tags, to_factors = ComposedLSTM(3, 5), torch.rand(1, 7), torch.randn(2, GATES, 5, 7)  # Wb and Ub
    for weight in lstm.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    plain, inputs = torch.nn.LSTM(3, 5), torch.randn(4, 1, 3)
    order = [0, 1, 3, 2]  # PyTorch has the candidate before the output gate
    for part, b, weight in zip(
        (lstm.w, lstm.u), to_factors, (plain.weight_ih_l0, plain.weight_hh_l0), strict=True
    ):
        a = part.a.weight.view(GATES, 5, -1)
        each = [sum(tags[0, k] * part.c[g].T @ b[g, :, k].diag() @ a[g] for k in range(7)) for g in order]
        weight.data = torch.cat(each)
    plain.bias_ih_l0.data, plain.bias_hh_l0.data = lstm.bias[order].flatten(), torch.zeros(20)
    torch.testing.assert_close(lstm(inputs, tags @ to_factors.flatten(0, 2).T, None)[0], plain(inputs)[0])


@pytest.mark.parametrize("seed", range(3))
def test_caption_scores_equal_the_coco_scorer(seed):
    draw = random.Random(seed)
    outputs = [draw.choices("abcf", k=draw.randint(1, 7)) for _ in range(60)]
    references = [
        [draw.choices("abcd", k=draw.randint(4, 12)) for _ in range(draw.randint(1, 5))] for _ in outputs
    ]
    outputs[0] = references[0][0][:4]  # so that BLEU-4 is not zero
    theirs = (
        dict(enumerate([" ".join(r) for r in each] for each in references)),
        dict(enumerate([" ".join(o)] for o in outputs)),
    )
    ours = {score.metric: score.value for score in caption_scores(outputs, references)}
    assert [ours[f"bleu{n}"] for n in range(1, 5)] == pytest.approx(
        Bleu(4).compute_score(*theirs, verbose=0)[0], abs=1e-4
    )
    assert ours["rougeL"] == pytest.approx(100 * Rouge().compute_score(*theirs)[0])
    assert ours["cider"] == pytest.approx(Cider().compute_score(*theirs)[0])
    assert ours["bleu4_no_bp"] > ours["bleu4"]


def test_grey_transparent_and_rotated_pictures_come_out_upright_in_rgb(tmp_path):
    half = Image.new("RGB", (40, 20), "white")
    half.paste("black", (0, 0, 20, 20))
    (exif := Image.Exif())[0x0112] = 6  # to be turned clockwise
    half.rotate(90, expand=True).save(tmp_path / "rotated.JPG", exif=exif)
    half.convert("L").save(tmp_path / "grey.png")
    half.convert("CMYK").save(tmp_path / "print.jpg")
    Image.fromarray(np.asarray(half.convert("L"), np.uint16) * 256 + 255).save(tmp_path / "deep.png")
    Image.merge(
        "RGBA", [*Image.new("RGB", half.size).split(), half.convert("L").point(lambda v: 255 - v)]
    ).save(tmp_path / "clear.png")
    for path in tmp_path.iterdir():
        assert np.abs(np.asarray(frames(path, 1)[0], int) - np.asarray(half)).mean() < 3, path.name


def test_a_clip_is_sampled_evenly_and_a_damaged_file_is_named(tmp_path):
    write_clip(tmp_path / "a.avi", ["red"] * 10 + ["lime"] * 10 + ["blue"] * 10)
    assert [np.argmax(frame.getpixel((9, 9))) for frame in frames(tmp_path / "a.avi", 3)] == [0, 1, 2]
    Image.effect_noise((99, 99), 50).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:999])
    (tmp_path / "text.mp4").write_text("no clip")
    for name in ("cut.png", "text.mp4"):
        with pytest.raises(tgvae.UserError, match=f"{name} is no whole picture or clip"):
            frames(tmp_path / name, 3)


KARPATHY = {
    "images": [{"filename": "a.jpg", "split": "restval", "sentences": [{"tokens": ["a", "dog"]}] * 2}]
}
ROW = {
    "Text": "<p>Body.</p>",
    "split": "Dev",
    "summary": "Sum",
    "pictures": ["img\\a.jpg", "./b.png"],
    "marked": "b.png",
}


@pytest.mark.parametrize(
    ("layout", "files", "expected"),
    [
        (
            "karpathy",
            {"dataset_coco.json": json.dumps(KARPATHY), "val2014/a.jpg": ""},
            ("train", "a dog\na dog", (), ("val2014/a.jpg",), ()),
        ),
        (
            "msvd",
            {
                "AllVideoDescriptions.txt": "# About\r\n\r\nx_1_2 A cat's toy.\r\n",
                "youtube_mapping.txt": "x_1_2 vid1201",
                "YouTubeClips/x_1_2.avi": "",
            },
            ("valid", "A cat 's toy", (), ("YouTubeClips/x_1_2.avi",), ()),
        ),
        (
            "msmo",
            {
                "test_data/article/f0.txt": "@title\nT\n\n@body\nBody.\n\n@summary\nOne\n\n@summary\nTwo",
                "image_annotation.txt": "None\nf0_10.jpg",
            }
            | dict.fromkeys(["test_data/img/f0_10.jpg", "test_data/img/f0_2.jpg"], ""),
            (
                "test",
                "Body.",
                ("One Two",),
                ("test_data/img/f0_2.jpg", "test_data/img/f0_10.jpg"),
                ("test_data/img/f0_10.jpg",),
            ),
        ),
        (
            "illustrated",
            {"in/dev.jsonl": json.dumps(ROW)},
            ("valid", "Body.", ("Sum",), ("in/img/a.jpg", "in/b.png"), ("in/b.png",)),
        ),
    ],
)
def test_layouts(layout, files, expected, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (found,) = read(Reading(layout=layout), [tmp_path])
    summaries = tuple(" ".join(summary.split()) for summary in found.summaries)
    assert (found.pool, found.text.strip(), summaries, found.pictures, found.marked) == expected


def test_text_users_load_nothing_of_the_extra():
    modules = (
        "tgvae.api.fitting, tgvae.cli.main, tgvae.report.page, tgvae.corpus.encode, tgvae.metrics.summaries"
    )
    code = f"import sys, {modules}; sys.exit(bool({{'av', 'transformers'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.fixture(scope="module")
def visual(tmp_path_factory, warm_server):
    """The study `visual` on squares whose captions name their colour."""
    project, draw = Project(tmp_path_factory.mktemp("visual")), random.Random(0)
    (folder := project.data / "flickr8k").mkdir()
    lines = []
    for part, count in {"train": 120, "dev": 16, "test": 40}.items():
        names = {f"{part}{number}.jpg": draw.choice(list(COLOURS)) for number in range(count)}
        (folder / f"Flickr_8k.{part}Images.txt").write_text("\n".join(names))
        for name, colour in names.items():
            Image.new("RGB", (40, 32), COLOURS[colour]).save(folder / name)
            lines += [f"{name}#{n}\tA {colour} square{f' {name[:-4]}' * (n == 4)} ." for n in range(5)]
    (folder / "Flickr8k.token.txt").write_text("\n".join(lines))
    torch.manual_seed(0)
    shape = transformers.ResNetConfig(embedding_size=16, hidden_sizes=[32], depths=[1])
    transformers.ResNetModel(shape).save_pretrained(project.folder / "network")
    processor = {"image_processor_type": "ConvNextImageProcessor", "size": {"shortest_edge": 32}}
    (project.folder / "network/preprocessor_config.json").write_text(json.dumps(processor))

    corpus = {"reading": {"pictures": {"network": "network"}}, "vocabulary": {"min_count": 12}}
    small = {
        "network": {"embedding": 16, "hidden": 16, "dropout": 0},
        "training": {"steps": 250, "learning_rate": 0.02},
    }
    grids = {"captions": {"datasets": ["flickr8k"], "settings": small}}
    grids["summaries"] = {
        "settings": small | {"summary": {"source_length": 20}},
        "rows": [{"model": "mm-seq2seq"}],
    }
    config = {
        "study": "visual",
        "corpora": {"flickr8k": corpus, "flickr8k-articles": corpus},
        "studies": {"visual": {"seeds": [1], **grids}},
    }
    run = project.snakemake(overlay=json.dumps(config))
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("rule extract_features") == 1
    return project


def test_the_study_learns_what_the_pictures_show(visual):
    scores = pd.read_csv(visual.folder / "results/visual/metrics.csv").query("split == 'test'")
    assert scores.query("metric == 'bleu3'").value.gt(0.7).tolist() == [True] * 3  # a guess gets about 0.2
    precision = scores.query("metric == 'image_precision'").set_index("model").value
    assert precision["mm-seq2seq"] > 0.65 > 0.45 > precision["lead"]  # a distractor may have the same colour
    relevance = scores.query("metric == 'image_text_relevance'").set_index("model").value
    assert relevance["mm-seq2seq"] > 0.8 > 0.5 > relevance["lead"]
    assert (visual.folder / "results/visual/report.html").read_text().count("data:image/jpeg") == 8
    assert "base64" not in (visual.folder / "results/visual/records/flickr8k_scn_s1.json").read_text()
    assert visual.passes_audit()


def test_a_user_captions_a_clip_edits_its_tags_and_picks_a_picture(visual, monkeypatch):
    monkeypatch.chdir(visual.folder)
    write_clip(visual.folder / "red.mp4", ["red"] * 5)
    Image.new("RGB", (9, 9), "blue").save("blue.png")
    run = visual.python(
        "-m",
        "tgvae",
        "caption",
        "results/visual/models/flickr8k_scn_s1",
        "red.mp4",
        "--swap",
        "red",
        "blue",
        "--json",
    )
    found = json.loads(run.stdout)
    assert (found["caption"], found["edited"]["caption"]) == ("A red square", "A blue square")
    assert found["tags"]["red"] == found["edited"]["tags"]["blue"]
    with pytest.raises(tgvae.UserError, match=r"no tag `blu`\. Did you mean blue"):
        tgvae.load("results/visual/models/flickr8k_scn_s1").caption("blue.png", {"blu": 1})

    model, texts = (
        tgvae.load("results/visual/models/flickr8k-articles_mm-seq2seq_s1"),
        ["A blue square", "A red square"],
    )
    chosen = model.illustrate([*texts, "A pink square"], [["red.mp4", "blue.png"]] * 2 + [[]])
    assert [picture for _, picture in chosen] == ["blue.png", "red.mp4", None]
    assert len(model.summarize(texts)) == 2
