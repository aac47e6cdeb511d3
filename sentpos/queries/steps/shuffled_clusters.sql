-- The effects of order in each cluster, over its copies whose summaries score. A unit is a
-- sentence, paragraph or document that the shuffle moved.
with sentences as (
    select
        *,
        moved_piece(unit, position, paragraph) as piece,
        greatest(policy_score, 0) / sum(greatest(policy_score, 0)) over copy as share
    from shown_sentences
    window copy as (partition by set_number, grp, order_key)
    qualify sum(greatest(policy_score, 0)) over copy > 0
),

units as (
    select
        set_number,
        grp,
        cluster_key,
        unit,
        order_key,
        document_key,
        piece,
        -- A sentence or paragraph has its place in its document, a document in its cluster.
        if(unit = 'document', 0, document_key) as home_key,
        min(shown) as start,
        sum(share) as share,
        count(*) as sentences
    from sentences
    group by all
),

placed as (
    select
        *,
        row_number() over (copy order by start) as shown,
        count(*) over copy as size,
        row_number() over (home order by document_key, piece) as original,
        count(*) over home as home_size,
        sentences / sum(sentences) over copy as room
    from units
    window
        copy as (partition by set_number, grp, order_key),
        home as (partition by set_number, grp, order_key, home_key)
),

-- With no preference, a unit's share lies between an equal one and one by its length (its room).
across_copies as (
    select
        set_number,
        grp,
        unit,
        cluster_key,
        count(*) as copies,
        avg(share * (shown - 0.5) / size) as shown,
        avg(share * in_third(2, shown, size)) as shown_middle,
        avg(share - 1 / size) as excess,
        avg(share - room) as excess_by_length,
        min((original - 0.5) / home_size) as place,
        min(in_third(2, original, home_size)) as middle,
        avg(share * share) as squares,
        var_samp(share) as spread
    from placed
    group by set_number, grp, unit, cluster_key, document_key, piece
),

by_sentence as (
    select
        set_number,
        grp,
        cluster_key,
        agreement(sum(spread), sum(squares), count(*)) as agreement
    from (
        select
            set_number,
            grp,
            cluster_key,
            avg(share * share) as squares,
            var_samp(share) as spread
        from sentences
        group by set_number, grp, cluster_key, document_key, position
    )
    group by all
)

-- A place in the text favours long units, and a place among units their first sentences. Only
-- content brings back both the same units and the same sentences.
select
    units.set_number,
    units.grp,
    units.unit,
    max(units.copies)::double as copies,
    round(sum(units.shown) - 0.5, 12) as shown,
    round(sum(units.shown_middle) - 1 / 3, 12) as shown_middle,
    round(sum(units.excess * units.place), 12) as original,
    round(sum(units.excess_by_length * units.place), 12) as original_by_length,
    round(sum(units.excess * units.middle), 12) as original_middle,
    round(sum(units.excess_by_length * units.middle), 12) as original_middle_by_length,
    least(agreement(sum(units.spread), sum(units.squares), count(*)), min(by_sentence.agreement))
        as agreement
from across_copies as units
inner join by_sentence
    on
        units.set_number = by_sentence.set_number and units.cluster_key = by_sentence.cluster_key
        and units.grp is not distinct from by_sentence.grp
group by units.set_number, units.grp, units.unit, units.cluster_key
