-- Statistics that queries share. They are stored in the database, so users' SQL can call them.

-- DuckDB 2 stores if() as a call, which clients before it know only as syntax.
create or replace macro "if"(test, yes, no) as  -- noqa: RF06
case when test then yes else no end;

-- The 97.5th percentile of Student's t (Abramowitz and Stegun 26.7.5 from 4 degrees of freedom).
create or replace macro t_critical(df) as
case
    when df >= 4
        then
            1.959964 + 2.372272 / df + 2.822499 / pow(df, 2) + 2.555850 / pow(df, 3)
            + 1.589534 / pow(df, 4) + 0.85 / pow(df, 5)
    when df >= 1 then [12.706205, 4.302653, 3.182446][df::integer]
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

-- Means with 95% intervals that respect clusters. Name a table or CTE that has the columns
-- `cluster` and `value`; its other columns are the groups. A null cluster is an independent row.
-- Give `maximum := 1` for a share.
create or replace macro estimate(observations, maximum := null) as table
    with by_cluster as (
        select
            * exclude (value),
            count(*)::double as _n,
            sum(value::double) as _sum,
            sum(value::double * value) as _squares,
            min(value) as _least,
            max(value) as _most
        from query_table(observations)
        where value is not null
        group by all
    ),

    sums as (
        select
            * exclude (cluster, _n, _sum, _squares, _least, _most),
            sum(_n) as _rows,
            sum(if(cluster is null, _n, 1)) as _clusters,
            sum(_sum) / sum(_n) as _mean,
            sum(_squares) as _all_squares,
            sum(if(cluster is null, _squares, _sum * _sum)) as _sum_sum,
            sum(if(cluster is null, _sum, _sum * _n)) as _sum_n,
            sum(if(cluster is null, _n, _n * _n)) as _n_n,
            min(_least) < 0 as _signed,
            max(_most) as _highest
        from by_cluster
        group by all
    ),

    spreads as (
        select
            *,
            -- Summed squares of each cluster's deviation, and their floor of rounding noise.
            _sum_sum - 2 * _mean * _sum_n + _mean * _mean * _n_n as _deviations,
            if(_deviations > 1e-10 * _sum_sum, _deviations, 0) / nullif(_clusters - 1, 0)
            * _clusters / _rows / _rows as _variance,
            t_critical(_clusters - 1) as _t,
            -- A score interval lets the variance move with the mean, so it holds near 0 and 1.
            -- Where no spread was seen, each cluster counts as one trial.
            _t * _t * if(
                _variance > 0, _variance / _mean / coalesce(1 - _mean / maximum, 1),
                coalesce(maximum, 1) / _clusters
            ) as _a,
            coalesce(1 + _a / maximum, 1) as _scale,
            if(_signed, _mean, (_mean + _a / 2) / _scale) as _centre,
            if(
                _signed, _t * sqrt(_variance),
                sqrt(abs(_a * _mean * coalesce(1 - _mean / maximum, 1) + _a * _a / 4)) / _scale
            ) as _margin,
            _all_squares - _rows * _mean * _mean as _scatter
        from sums
        where if(_highest > maximum + 1e-9, error('a value is above the stated maximum'), true)
    )

    -- Rounding hides the order in which threads added things up; adding 0 turns -0.0 into 0.0.
    select
        * exclude (
            _rows, _clusters, _mean, _all_squares, _sum_sum, _sum_n, _n_n, _signed, _deviations,
            _variance, _t, _a, _scale, _centre, _margin, _scatter, _highest
        ),
        _rows::bigint as n,
        _clusters::bigint as clusters,
        round(_mean, 9) + 0 as mean,
        round(sqrt(if(_scatter > 1e-10 * _all_squares, _scatter, 0) / nullif(_rows - 1, 0)), 9)
            as sd,
        round(_centre - _margin, 9) + 0 as low,
        round(_centre + _margin, 9) + 0 as high
    from spreads;

-- A band of sentence positions, named so that the bands sort in order.
create or replace macro position_band(place) as
case when place = 1 then '1' when place <= 3 then '2-3' when place <= 7 then '4-7' else '8+' end;
