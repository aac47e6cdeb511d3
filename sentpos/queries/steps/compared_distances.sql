-- The Wasserstein distance of each set from its baseline on the normalized axis: the area between
-- their cumulative shares, whose gap is straight from one sentence's edge to the next.
with gaps as (
    select
        set_number,
        grp,
        position,
        document_sentences,
        sum((own - base) * document_sentences) as density
    from compared_sentences
    group by all
),

edges as (
    select
        set_number,
        grp,
        edge,
        sum(change) as change
    from (
        select
            set_number,
            grp,
            unnest([position - 1, position]) / document_sentences as edge,
            unnest([density, -density]) as change
        from gaps
    )
    group by all
),

stretches as (
    select
        *,
        lead(edge) over along - edge as width,
        sum(change) over along * width as rise
    from edges
    window along as (partition by set_number, grp order by edge)
),

ends as (
    select
        *,
        sum(rise) over (partition by set_number, grp order by edge) as b,
        b - rise as a
    from stretches
)

select
    set_number,
    grp,
    sum(width * if(a * b < 0, (a * a + b * b) / abs(rise), abs(a + b)) / 2) as area
from ends
group by all
