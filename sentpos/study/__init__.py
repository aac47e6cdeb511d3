"""The position study: the queries behind a report, and what they found."""
