-- Statistics under an audit: prediction-powered inference (Angelopoulos et al. 2023, PPI++).
-- Each audited cluster is there twice: with automatic links under its key, and with manual links
-- under the negative of its key. last_draw is how far the audit has come.

-- Like moments, with each mean corrected by what the audited clusters show of the aligner's error.
create or replace macro audited_moments(last_draw, observations) as table
    with _sampled as (
        select
            * replace (abs(cluster) as cluster),
            if(cluster > 0, 'automatic', 'manual') as _side
        from query_table(observations)
        where value is not null and abs(cluster) in (
            select drawn.cluster_key from _store.audit_sample as drawn
            where drawn.draw <= last_draw
        )
    ),

    _sides as (
        from _sampled
        union all by name
        select
            *,
            'all' as _side
        from query_table(observations)
        where coalesce(cluster > 0, true)
    ),

    _paired as (
        select
            * exclude (value, _chance, _side),
            {
                'x': sum(if(_side = 'automatic', value::double, 0)),
                'y': sum(if(_side = 'manual', value::double, 0)),
                'nx': count_if(_side = 'automatic'), 'ny': count_if(_side = 'manual')
            } as _pair
        from _sampled
        group by all
    ),

    _gathered as (
        select
            * exclude (_side, _fit, _pair, cluster),
            any_value(_fit) filter (where _side = 'all') as _all,
            any_value(_fit) filter (where _side = 'automatic') as _x,
            any_value(_fit) filter (where _side = 'manual') as _y,
            list(_pair order by cluster) filter (where _pair is not null) as _pairs
        from (
            from moments('_sides')
            union all by name
            from _paired
        )
        group by all
    ),

    _weighed as (
        select
            *,
            least(len(_pairs) / coalesce(_all.clusters, 1), 1) as _part,
            sqrt((1 - 1 / _x.clusters) * (1 - 1 / _y.clusters))
            * list_sum(list_transform(_pairs, lambda one: (
                (one.x - one.nx * _x.mean) / nullif(_x.n - one.nx, 0)
                * (one.y - one.ny * _y.mean) / nullif(_y.n - one.ny, 0)
            ))) as _both,
            if(_x.variance > 0, least(greatest(_both / _x.variance, 0), 1), 0) as _weight,
            _y.mean - coalesce(_weight * (_x.mean - _all.mean), 0) as _mean,
            -- What the automatic links leave unexplained. A small sample tends to miss the rare
            -- large errors, so it is taken to hold one more cluster of the usual spread, and half
            -- of whatever spread the corpus's automatic values have beyond the sample's.
            (_y.variance - coalesce(_weight * (2 * _both - _weight * _x.variance), 0))
            * (_y.clusters - 1) / greatest(_y.clusters - 2, 1) + _y.variance / _y.clusters
            + greatest(_all.variance * _all.clusters / _x.clusters - _x.variance, 0) / 2 as _error,
            _part * _y.variance + (1 - _part) * _error as _variance
        from _gathered
    )

    select
        * exclude (_all, _x, _y, _pairs, _part, _both, _weight, _mean, _error, _variance),
        coalesce(_y.clusters, 0)::bigint as audited,
        if(
            audited >= 5 and _variance / 4 > _part * _y.variance,
            ceil(rounded(
                audited / (_part + (_variance / 4 - _part * _y.variance) / _error) - audited
            ))::bigint, null
        ) as to_halve,
        -- Under five audited clusters say too little, unless there are no others.
        if(
            audited >= 5 or _part = 1, {
                'n': coalesce(_all.n, 0), 'clusters': _all.clusters, 'sd': _y.sd,
                'mean': _mean, 'variance': _variance,
                'df': if(_part = 1, _y.df, greatest(_y.df - 1, 1)),
                'chance': _y.chance - coalesce(_weight * (_x.chance - _all.chance), 0),
                'signed': _y.signed or coalesce(_all.signed, false), 'highest': _all.highest
            },
            {
                'n': coalesce(_all.n, 0), 'clusters': _all.clusters, 'sd': null,
                'mean': null, 'variance': null, 'df': null, 'chance': null,
                'signed': false, 'highest': _all.highest
            }
        ) as _fit
    from _weighed;

-- Like estimate, corrected by the audit.
create or replace macro audited_estimate(last_draw, observations, maximum := null) as table
    with _observed as (
        select
            *,
            null as _chance
        from query_table(observations)
    ),

    _fits as (
        from audited_moments(last_draw, '_observed')
    )

    select * exclude (_chance) from intervals('_fits', maximum);
