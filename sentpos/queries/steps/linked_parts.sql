-- How many sentences each part of a summary has, and how many of them have a link.
select
    summary_id,
    _part,
    count(*) as sentences,
    if($links is null, null, count(linked.method)) as linked
from part_sentences
left join (
    select distinct
        method,
        summary_id,
        summary_position
    from _store.links
    where method in ($links, 'manual')
) as linked using (method, summary_id, summary_position)
group by summary_id, _part
