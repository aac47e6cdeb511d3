-- The stretches of `width` words that each sentence lies in, and how many of its words each has.
-- parameters: width = 100
with ends as (
    select
        document_key,
        position,
        (sum(word_count) over (partition by document_key order by position))::bigint as last_word
    from _store.sentences
)

select
    *,
    bin_overlap(last_word - word_count, last_word, place, $width) as overlap
from (
    select
        *,
        unnest(bins_touched(last_word - word_count, last_word, $width)) as place
    from placed_sentences
    inner join ends using (document_key, position)
    where word_count > 0
)
