-- kind: analysis
-- purpose: Links whose sentence numbers seem to have slipped
-- row: a document, or a summary, whose n links would share clearly more stems with their
--   sentences if every number on that side were moved by shift. Automatic links are not checked.
with given_methods as (
    select method from _store.link_methods
    where aligner is null
),

similarities as (
    select
        summary_id,
        summary_position,
        document_key,
        position,
        len(stems) / sqrt(summary_words * source_words::double) as cosine
    from _store.shared_stems
    where summary_id in (
        select summary_id from examined
        semi join given_methods using (method)
    )
),

tried as (
    select
        links.*,
        sides.side,
        shifts.shift
    from _store.links
    semi join given_methods using (method)
    cross join (values ('document'), ('summary')) as sides (side)
    cross join (values (-3), (-2), (-1), (1), (2), (3)) as shifts (shift)
    where links.method != 'extract'
),

gains as (
    select
        tried.method,
        tried.side,
        tried.shift,
        tried.summary_id,
        if(tried.side = 'document', tried.document_key, null) as document_key,
        count(*) as n,
        round(avg(coalesce(given.cosine, 0)), 9) as overlap,
        round(avg(coalesce(moved.cosine, 0)), 9) as shifted_overlap,
        count(*) filter (where coalesce(moved.cosine, 0) > coalesce(given.cosine, 0)) as improved
    from tried
    left join similarities as given using (summary_id, summary_position, document_key, position)
    left join similarities as moved
        on
            tried.summary_id = moved.summary_id
            and tried.document_key = moved.document_key
            and moved.position = tried.position + if(tried.side = 'document', tried.shift, 0)
            and moved.summary_position
            = tried.summary_position + if(tried.side = 'summary', tried.shift, 0)
    group by all
)

select
    gains.method,
    gains.side,
    named.cluster_id,
    named.summary_set,
    documents.document_id,
    gains.shift,
    gains.n,
    gains.overlap,
    gains.shifted_overlap
from gains
inner join main.summaries as named using (summary_id)
left join _store.documents on gains.document_key = documents.document_key
where
    gains.improved * 2 > gains.n
    and gains.shifted_overlap > 1.5 * gains.overlap
    and (gains.shifted_overlap - gains.overlap) * sqrt(gains.n) > 0.3
qualify
    row_number() over (
        partition by gains.method, gains.side, gains.summary_id, gains.document_key
        order by gains.shifted_overlap desc, gains.shift asc
    ) = 1
order by gains.summary_id, gains.method, gains.side, gains.document_key
