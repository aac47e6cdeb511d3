-- kind: analysis
-- purpose: The size of the corpus
-- row: a count
select
    unnest([
        'clusters', 'documents', 'source sentences', 'source words', 'summary sets', 'summaries',
        'summary sentences', 'load issues'
    ]) as statistic,
    unnest([
        (select count(*) from _store.clusters),
        (select count(*) from _store.documents),
        (select count(*) from _store.sentences),
        (select sum(word_count)::bigint from _store.sentences),
        (select count(*) from summary_sets),
        (select count(*) from _store.summaries),
        (select count(*) from _store.summary_sentences),
        (select count(*) from load_issues)
    ]) as n
union all
select *
from (
    select
        method || ' links' as statistic,
        count(*) as n
    from _store.links
    group by method
    order by method
)
