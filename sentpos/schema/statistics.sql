-- Statistics that queries share. They are stored in the database, so users' SQL can call them.

-- DuckDB 2 stores if() as a call, which clients before it know only as syntax.
create or replace macro "if"(test, yes, no) as  -- noqa: RF06
case when test then yes else no end;

-- The 97.5th percentile of Student's t (Abramowitz and Stegun 26.7.5 from 4 degrees of freedom).
-- Between 1 and 4, its logarithm is close to a straight line in 1 / df.
create or replace macro t_critical(df) as
case
    when df >= 4
        then
            1.959964 + 2.372272 / df + 2.822499 / pow(df, 2) + 2.555850 / pow(df, 3)
            + 1.589534 / pow(df, 4) + 0.85 / pow(df, 5)
    when df >= 3 then 3.182446 * pow(2.776445 / 3.182446, 4 - 12 / df)
    when df >= 2 then 4.302653 * pow(3.182446 / 4.302653, 3 - 6 / df)
    when df >= 1 then 12.706205 * pow(4.302653 / 12.706205, 2 - 2 / df)
end;

-- The two-sided p-value of Student's t: the tail area, integrated over the angle atan(t / √df).
create or replace macro t_p_value(t, df) as
least(
    1,
    2 * exp(lgamma((df + 1) / 2) - lgamma(df / 2)) / sqrt(pi())
    * least(pi() / 2 - atan(abs(t) / sqrt(df)), 8 / sqrt(df))
    * list_avg(list_transform(range(2000), lambda step: pow(abs(cos(
        atan(abs(t) / sqrt(df))
        + (step + 0.5) / 2000 * least(pi() / 2 - atan(abs(t) / sqrt(df)), 8 / sqrt(df))
    )), df - 1)))
);

-- The p-value of a mean difference over n pairs. Equal differences leave no spread to test
-- against, so their signs decide. It is rounded to six digits.
create or replace macro paired_p_value(difference, standard_error, pairs) as
format('{:.5e}', case
    when difference is null or pairs < 2 then null
    when standard_error > 1e-12 then t_p_value(difference / standard_error, pairs - 1)
    else if(abs(difference) < 1e-12, 1, pow(0.5, pairs - 1))
end::double)::double;

-- A number as results give it. Rounding hides the order in which threads added things up, and
-- adding 0 turns -0.0 into 0.0.
create or replace macro rounded(number) as round(number, 9) + 0;

-- The summed squares of n numbers about a centre, or 0 where that is only rounding noise.
create or replace macro scatter(squares, total, n, centre) as
if(
    squares - centre * (2 * total - n * centre) > 1e-10 * squares,
    squares - centre * (2 * total - n * centre), 0
);

-- Degrees of freedom, from the sums of the squares and cubes of the clusters' shares of the rows.
-- Where a few clusters hold most rows, a variance rests on those few. Below 4, where t grows
-- steeply, the milder count is safe. For G equal clusters both are G - 1.
create or replace macro freedom(squares, cubes) as
if(
    squares < 1 - 1e-12,
    round(greatest(squares / cubes - 1, least(1 / squares - 1, 4), 1), 6), null
);

-- A part of estimate: each group's mean and its jackknife variance, in the column _fit. The
-- column _chance is averaged along with `value`.
create or replace macro moments(observations) as table
    with _by_cluster as (
        select
            * exclude (value, _chance),
            count(*)::double as _n,
            sum(value::double) as _sum,
            sum(value::double * value) as _squares,
            sum(_chance::double) as _chances,
            min(value) as _least,
            max(value) as _most
        from query_table(observations)
        where value is not null
        group by all
    ),

    -- Clusters of one size weigh alike, so a group has only a short list of sizes.
    _by_size as (
        select
            * exclude (cluster, _n, _sum, _squares, _chances, _least, _most),
            if(cluster is null, 1, _n) as _size,
            {
                'n': sum(_n), 'total': sum(_sum), 'squares': sum(_squares),
                'spread': sum(if(cluster is null, _squares, _sum * _sum)),
                'chance': sum(_chances), 'lowest': min(_least), 'highest': max(_most)
            } as _sums
        from _by_cluster
        group by all
    ),

    _by_group as (
        select
            * exclude (_size, _sums),
            list({ 'size': _size, 'sums': _sums } order by _size) as _sizes,
            {
                'n': sum(_sums.n), 'clusters': sum(_sums.n / _size),
                'mean': sum(_sums.total) / sum(_sums.n), 'squares': sum(_sums.squares),
                'chance': sum(_sums.chance) / sum(_sums.n),
                'df': freedom(
                    sum(_sums.n * _size) / pow(sum(_sums.n), 2),
                    sum(_sums.n * _size * _size) / pow(sum(_sums.n), 3)
                ),
                'signed': min(_sums.lowest) < 0, 'highest': max(_sums.highest)
            } as _all
        from _by_size
        group by all
    )

    select
        * exclude (_sizes, _all),
        {
            'n': _all.n, 'clusters': _all.clusters, 'mean': _all.mean, 'chance': _all.chance,
            'signed': _all.signed, 'highest': _all.highest, 'df': _all.df,
            'sd': sqrt(
                scatter(_all.squares, _all.n * _all.mean, _all.n, _all.mean) / nullif(_all.n - 1, 0)
            ),
            'variance': (1 - 1 / _all.clusters) * list_sum(list_transform(_sizes, lambda one: (
                scatter(
                    one.sums.spread, one.sums.total, one.sums.n / one.size, _all.mean * one.size
                ) / nullif(pow(_all.n - one.size, 2), 0)
            )))
        } as _fit
    from _by_group;

-- A row of moments as a t interval and a test against 0, for a difference.
create or replace macro tested(fit) as
{
    'n': fit.n::bigint, 'mean': rounded(fit.mean),
    'low': rounded(fit.mean - t_critical(fit.df) * sqrt(fit.variance)),
    'high': rounded(fit.mean + t_critical(fit.df) * sqrt(fit.variance)),
    'p': if(fit.df is null, null, paired_p_value(fit.mean, sqrt(fit.variance), fit.df + 1))
};

-- A part of estimate: the 95% interval for each row of moments.
create or replace macro intervals(fits, maximum) as table
    with _scaled as (
        select
            *,
            t_critical(_fit.df) as _t,
            -- An audit's correction can overshoot what is possible.
            if(_fit.signed, _fit.mean, least(greatest(_fit.mean, 0), maximum)) + 0 * _fit.mean
                as _mean,
            _mean * coalesce(1 - _mean / maximum, 1) as _room,
            -- A score interval lets the variance move with the mean, so it holds near 0 and 1.
            -- Where no spread was seen, each cluster counts as one trial.
            _t * _t * if(
                _fit.variance > 0 and _room > 1e-12, _fit.variance / _room,
                coalesce(maximum, 1) / (_fit.df + 1)
            ) as _a,
            coalesce(1 + _a / maximum, 1) as _scale,
            if(_fit.signed, _mean, (_mean + _a / 2) / _scale) as _centre,
            if(
                _fit.signed, _t * sqrt(_fit.variance), sqrt(abs(_a * _room + _a * _a / 4)) / _scale
            ) as _margin
        from query_table(fits)
        where if(_fit.highest > maximum + 1e-9, error('a value is above the stated maximum'), true)
    )

    select
        * exclude (_fit, _t, _mean, _room, _a, _scale, _centre, _margin),
        _fit.n::bigint as n,
        _fit.clusters::bigint as clusters,
        rounded(_mean) as mean,
        rounded(_fit.sd) as sd,
        rounded(_centre - _margin) as low,
        rounded(_centre + _margin) as high,
        rounded(_fit.chance) as _chance
    from _scaled;

-- Means with 95% intervals that respect clusters. Name a table or CTE that has the columns
-- `cluster` and `value`; its other columns are the groups. A null cluster is an independent row.
-- Give `maximum := 1` for a share.
create or replace macro estimate(observations, maximum := null) as table
    with _observed as (
        select
            *,
            null as _chance
        from query_table(observations)
    ),

    _fits as (
        from moments('_observed')
    )

    select * exclude (_chance) from intervals('_fits', maximum);

-- How much of the stretch (low, high] lies in a bin. Bins have this width, and count from 1.
create or replace macro bin_overlap(low, high, bin, width) as
greatest(least(high, bin * width) - greatest(low, (bin - 1) * width), 0);

-- The bins that the stretch (low, high] touches.
create or replace macro bins_touched(low, high, width) as
range(low // width + 1, (high - 1) // width + 2);

-- How much of a sentence lies in the first, second or last third of its document.
create or replace macro in_third(third, place, sentences) as
bin_overlap(3 * place - 3, 3 * place, third, sentences) / 3;

-- Which piece of its document a sentence moves with, when a shuffle moves this unit.
create or replace macro moved_piece(unit, place, paragraph) as
case unit when 'sentence' then place when 'paragraph' then paragraph end;

-- The part of the variance in units' shares that lies between units, and not between one unit's
-- copies: from the sums of their variances and of their mean squares. Equal shares show nothing.
create or replace macro agreement(spread, squares, units) as
round(if(squares - 1 / units > 1e-12, 1 - spread / (squares - 1 / units), 0 * spread), 9);

-- Of two tests of one effect, the one that shows less. Opposite signs show nothing.
create or replace macro weaker(one, other) as
{
    'mean': if(abs(one.mean) <= abs(other.mean), one.mean, other.mean),
    'low': least(one.low, other.low), 'high': greatest(one.high, other.high),
    'p': if(one.mean * other.mean < 0, 1, greatest(one.p, other.p))
};

-- A band of sentence positions, named so that the bands sort in order.
create or replace macro position_band(place) as
case when place = 1 then '1' when place <= 3 then '2-3' when place <= 7 then '4-7' else '8+' end;
