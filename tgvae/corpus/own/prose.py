"""From text as it was saved to prose: without markup, escapes and the line breaks of an editor."""

import html
import re
from itertools import pairwise

import regex
from selectolax.lexbor import LexborHTMLParser

WRAPPED = re.compile(r'\n(?<=[^\n]{40}[^.!?:"”\n]\n)(?=[^\n])')  # a long line that stops in mid-sentence
WIDTHS = range(35, 136)  # of wrapped lines

TAG = re.compile(r"</[a-z]\w*>|<(?:br|p|hr|li) ?/?>|<[a-z]\w* [\w-]+=", re.IGNORECASE)
BLOCKS = "br,p,div,hr,li,dt,dd,tr,td,th,h1,h2,h3,h4,h5,h6,title,blockquote,pre,section,article,figcaption"
ENTITY = re.compile(r"&#?\w{1,31};")  # HTML would also take the &copy of an address's &copy=2
LOST_AMPERSAND = re.compile(r" (#39;)|(?<![&\w])(#36;|#14[5-8];|#15[01];|quot;)|(?<=\w)(#39;)")
MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\(https?://[^\s)]*\)")
FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
ESCAPED_BREAK = re.compile(r"(?:\\[rn]){2,}|\\n(?![a-z])")  # but `big\news` has a backslash for a space
UNPRINTABLE = re.compile(
    r"[\0-\x08\x0e-\x1f\x7f\ud800-\udfff](?:\[[\d;]*m)?"
)  # with colours, and halves of emoji
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}，、：；。！？]")


def clean(text: str, tokenised: bool) -> str:
    """Each test before a pattern saves a pass over most texts."""
    text = UNPRINTABLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    if tokenised:
        return text.replace("\t", "\n")
    text = WRAPPED.sub(" ", text)
    if ";" in text and ("#" in text or "quot;" in text):
        text = LOST_AMPERSAND.sub(r"&\1\2\3", text)
    for _ in range(2):  # feeds escape their HTML once more
        text = without_tags(text)
        text = ENTITY.sub(lambda found: html.unescape(found[0]), text)
    if "](" in text:
        text = MARKDOWN_LINK.sub(r"\1", text)
    if "\\" in text:
        text = ESCAPED_BREAK.sub("\n", text).replace("\\", " ")
    if text.isascii():
        return text
    # Chinese and Japanese leave no spaces, so each of their characters is a token.
    return UNSPACED.sub(lambda found: f" {found[0]}" + ("\n" if found[0] in "。！？" else " "), text)


def without_tags(text: str) -> str:
    """Entities stay as they are."""
    if not TAG.search(text):
        return text
    page = LexborHTMLParser(text.replace("&", "&amp;"))
    page.strip_tags(["script", "style", "nav"], recursive=True)
    for block in page.css(BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    return page.text()


def of_markdown(text: str) -> str:
    from markdown_it import MarkdownIt

    return without_tags(MarkdownIt().enable("table").render(FRONT_MATTER.sub("", text)))


def is_wrapped(sample: list[str]) -> bool:
    """Whether these lines are paragraphs between blank lines, broken wherever the next word did not fit."""
    lines = [line.strip() for line in sample]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if not breaks or "" not in lines:
        return False
    width = sorted(len(line) for line, _ in breaks)[int(0.9 * len(breaks))]
    full = [line for line, following in breaks if len(f"{line} {following.split()[0]}") > 0.9 * width]
    unfinished = [line for line in full if line[-1] not in '.!?"”']
    return width in WIDTHS and len(full) > 0.75 * len(breaks) and len(unfinished) > len(full) / 2
