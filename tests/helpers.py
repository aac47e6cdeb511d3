import random
import string


def rows(corpus, query):
    return corpus.sql(query).rows()


def one(corpus, query):
    return corpus.sql(query).item()


def texts(corpus, table="sentences"):
    order = "document_id" if table == "sentences" else "summary_id"
    return corpus.sql(f"select text from {table} order by {order}, position")["text"].to_list()


def issues(corpus):
    return dict(rows(corpus, "select kind, count(*) from load_issues group by all"))


def nonsense(rng: random.Random, words=6):
    """A sentence that shares no word with any other."""
    made = ("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(words))
    return " ".join(made).capitalize() + "."


def drawn(page):
    """Wait until a page's charts are those of its state."""
    page.wait_for_function(
        "!document.querySelector('figure[aria-busy=true], #chart:not(:has(svg))')"
    )
