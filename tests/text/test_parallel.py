import gzip

import pytest

from tensortutor.text import CorpusError, read_parallel, sample_pairs

GERMAN = ["Grüße aus Köln.", "Die Straße ist leer.", "Danke."]
ENGLISH = ["Greetings from Cologne.", "The street is empty.", "Thanks."]
PAIRS = list(zip(GERMAN, ENGLISH, strict=True))


@pytest.fixture
def files(tmp_path):
    def write(source, target):
        paths = tmp_path / "mine.de", tmp_path / "mine.en"
        for path, content in zip(paths, (source, target), strict=True):
            path.write_bytes(content if isinstance(content, bytes) else "\n".join(content).encode())
        return paths

    return write


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("final_newlines", [0, 1, 3])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_reads_the_same_however_it_was_saved(files, newline, encoding, final_newlines, pack):
    text = newline.join(f" {line}\t" for line in GERMAN) + newline * final_newlines
    assert read_parallel(*files(pack(text.encode(encoding)), ENGLISH)) == PAIRS


@pytest.mark.parametrize("inside", ["\t", "\xa0", "\x0c", "\x85", "\u2028", "\r"])
def test_only_a_newline_ends_a_sentence(files, inside):
    pairs = read_parallel(*files([f"eins{inside}zwei", "drei"], ["one two", "three"]))
    assert pairs == [(f"eins{inside}zwei", "one two"), ("drei", "three")]


def test_lines_blank_in_both_files_are_left_out(files):
    assert read_parallel(*files(["", "a", " ", "b"], ["", "x", "", "y"])) == [
        ("a", "x"),
        ("b", "y"),
    ]


def test_a_line_blank_in_one_file_is_refused_or_skipped_on_request(files):
    paths = files(["a", "b", "c"], ["x", "", "z"])
    with pytest.raises(CorpusError, match=r"Line 2 is blank in \S*mine.en.*skip_untranslated"):
        read_parallel(*paths)
    assert read_parallel(*paths, skip_untranslated=True) == [("a", "x"), ("c", "z")]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (GERMAN[:2], r"mine.de has 2 lines and \S*mine.en has 3.*sentence that is missing"),
        ([GERMAN[0], "", *GERMAN[1:]], "blank lines differ, first at line 2"),
        (b"", "has 0 lines"),
        (gzip.compress(b"a\nb\nc")[:-6], "damaged.*again"),
        ("a\nGrüße\nc".encode("cp1252"), "not utf-8 text .see line 2.*cp1252"),
        ("a\nb\nc".encode("utf-16-le"), "zero bytes.*UTF-8"),
    ],
    ids=["short", "stray-blank", "empty", "truncated", "cp1252", "unmarked-utf-16"],
)
def test_a_bad_file_gets_its_cause_and_fix(files, source, message):
    with pytest.raises(CorpusError, match=message):
        read_parallel(*files(source, ENGLISH))


def test_another_encoding_can_be_named(files):
    paths = files("\n".join(GERMAN).encode("cp1252"), ENGLISH)
    assert read_parallel(*paths, encoding="cp1252") == PAIRS
    with pytest.raises(CorpusError, match="no text encoding called"):
        read_parallel(*paths, encoding="windows")


def test_nothing_to_read_is_explained(files, tmp_path):
    with pytest.raises(CorpusError, match="no pair of sentences"):
        read_parallel(*files(b"", b"\n"))
    with pytest.raises(CorpusError, match=r"Cannot read \S*absent.de"):
        read_parallel(tmp_path / "absent.de", tmp_path / "mine.en")
    with pytest.raises(CorpusError, match="it is a folder"):
        read_parallel(tmp_path, tmp_path)


def test_the_sample_is_a_few_hundred_distinct_pairs_that_line_up():
    pairs = sample_pairs()
    assert len({german for german, _ in pairs}) == len(pairs) >= 300
    assert all(german.endswith("?") == english.endswith("?") for german, english in pairs)
