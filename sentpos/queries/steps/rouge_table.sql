-- Mean ROUGE by system from the temporary table rouge_scores, with an interval for one measure
-- and a t-test against lead, paired by cluster.
with by_cluster as (
    select
        system,
        metric,
        cluster_key,
        avg(words) as words,
        avg(recall) as recall,
        avg(precision) as precision,
        avg(f) as f,
        avg(case $measure when 'recall' then recall when 'precision' then precision else f end)
            as value
    from temp.rouge_scores
    group by all
),

observed as (
    select
        system,
        metric,
        null as cluster,
        value
    from by_cluster
),

paired as (
    select
        ours.system,
        ours.metric,
        count(*) as n,
        avg(ours.words) as words,
        avg(ours.recall) as recall,
        avg(ours.precision) as precision,
        avg(ours.f) as f,
        if(ours.system = 'lead', null, avg(ours.value - baseline.value)) as gain,
        stddev_samp(ours.value - baseline.value) / sqrt(count(*)) as error
    from by_cluster as ours
    inner join by_cluster as baseline using (metric, cluster_key)
    where baseline.system = 'lead'
    group by ours.system, ours.metric
)

select
    paired.system,
    paired.metric,
    paired.n,
    round(paired.words)::integer as words,
    round(paired.recall, 9) as recall,
    round(paired.precision, 9) as precision,
    round(paired.f, 9) as f,
    intervals.low,
    intervals.high,
    round(paired.gain, 9) + 0 as gain,
    round(paired.gain - t_critical(paired.n - 1) * paired.error, 9) + 0 as gain_low,
    round(paired.gain + t_critical(paired.n - 1) * paired.error, 9) + 0 as gain_high,
    paired_p_value(paired.gain, paired.error, paired.n) as p
from paired
inner join estimate('observed', maximum := 1) as intervals using (system, metric)
order by paired.metric, list_position($systems, paired.system)
