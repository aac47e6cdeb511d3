-- Hides the view of the same name, so that a query cannot mix link methods by accident.
select *
from main.alignments
semi join chosen_summaries using (summary_id)
where method = $links
