"""Keep a database of the current format version. Run it once, when that version is released.

python tests/formats/make.py
"""

import json
import lzma
import tempfile
from pathlib import Path

from sentpos import Corpus
from sentpos.loader.options import SAMPLE
from sentpos.schema.upgrade import FORMAT_VERSION

HERE = Path(__file__).parent
QUERIES = ("words@1", "aligned-once@1", "aligned-all@1", "keywords@1", "link-quality@1")


def contents(corpus, tables):
    """Row counts, and the results of some released queries."""
    counts = {name: corpus.sql(f"from {name}").height for name in tables}
    results = {name: corpus.run(name).rows() for name in QUERIES}
    results["by layer"] = corpus.run("words@1", by="tone_label", summaries="opening").rows()
    results["added set"] = corpus.run("aligned-all@1", summaries="opening").rows()
    results["sets"] = corpus.sql("from summary_sets").rows()
    results["sentences"] = corpus.sql(
        "select document_id, position, start, text[:12] from sentences order by all"
    ).rows()
    results["macro"] = corpus.sql("from aligned_once_v1(axis := 'normalized')").rows()
    return json.loads(json.dumps({"counts": counts, "results": results}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus = Corpus(folder / "db.duckdb").load(SAMPLE)
        (folder / "tone.csv").write_text(
            "document_id,position,label\nD1_C1,1,grave\nD1_C1,7,calm\n"
        )
        opening = (
            "select cluster_id, text as summary from sentence_features where position = 1 and "
            "document_order = 1 order by all"
        )
        corpus.sql(opening).write_csv(folder / "opening.csv")
        corpus.add_layer("tone", folder / "tone.csv").add_summaries(folder / "opening.csv").align()
        (folder / "gold.csv").write_text(
            "document_id,position,summary_position\nD1_C1,1,1\nD1_C2,1,1\nD2_C2,2,1\n"
        )
        corpus.add_links(folder / "gold.csv", summaries="opening")
        with (HERE / f"v{FORMAT_VERSION}.duckdb.xz").open(
            "xb"
        ) as file:  # never over a released one
            file.write(lzma.compress(corpus.database.path.read_bytes()))
        expected = contents(corpus, corpus.tables()["table"])
        (HERE / f"v{FORMAT_VERSION}.json").write_text(json.dumps(expected) + "\n")
