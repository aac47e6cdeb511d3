"""Sentences, words and languages: the only place where text is split."""
