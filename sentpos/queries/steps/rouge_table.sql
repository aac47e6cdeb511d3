-- Mean ROUGE by system from the temporary table rouge_scores, with an interval for one measure
-- and a t-test against lead at each summary's own length, paired by cluster.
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
            as value,
        avg(lead_words) as lead_words,
        avg(lead_score) as lead_score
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
        system,
        metric,
        count(*) as n,
        avg(words) as words,
        avg(recall) as recall,
        avg(precision) as precision,
        avg(f) as f,
        if(system = 'lead', null, avg(value - lead_score)) as gain,
        stddev_samp(value - lead_score) / sqrt(count(*)) as error,
        avg(lead_words) as lead_words,
        avg(lead_score) as lead_score
    from by_cluster
    group by system, metric
)

select
    paired.system,
    paired.metric,
    paired.n,
    round(paired.words)::integer as words,
    rounded(paired.recall) as recall,
    rounded(paired.precision) as precision,
    rounded(paired.f) as f,
    intervals.low,
    intervals.high,
    rounded(paired.gain) as gain,
    rounded(paired.gain - t_critical(paired.n - 1) * paired.error) as gain_low,
    rounded(paired.gain + t_critical(paired.n - 1) * paired.error) as gain_high,
    paired_p_value(paired.gain, paired.error, paired.n) as p,
    round(paired.lead_words)::integer as lead_words,
    rounded(paired.lead_score) as lead_score
from paired
inner join estimate('observed', maximum := 1) as intervals using (system, metric)
order by paired.metric, list_position($systems, paired.system)
