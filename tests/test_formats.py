import json
import lzma

import duckdb
import pytest
from formats import make

from sentpos import Corpus, DatabaseError
from sentpos.schema.upgrade import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_database_opens_whole_and_can_be_added_to(version, write, tmp_path):
    corpus = Corpus(
        write("old.duckdb", lzma.decompress((make.HERE / f"v{version}.duckdb.xz").read_bytes()))
    )
    expected = json.loads((make.HERE / f"v{version}.json").read_text())
    assert make.contents(corpus, expected["counts"]) == expected
    corpus.add_summaries(write("new.csv", "id,summary\nC1,The river flooded 200 homes.\n")).align()
    assert corpus.compare()["n"].to_list() == [12, 12, 1]
    assert "error" not in corpus.check()["status"]
    assert corpus.summarize().height and corpus.report(tmp_path / "r.html").exists()


def test_a_later_format_is_refused(own):
    with duckdb.connect(own.database.path) as connection:
        connection.execute("update metadata set value = '99' where key = 'format_version'")
    with pytest.raises(DatabaseError, match="Upgrade sentpos"):
        own.run("words")
