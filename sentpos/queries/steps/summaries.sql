-- Hides the view of the same name, so that a query cannot mix summary sets by accident.
select *
from main.summaries
semi join chosen_summaries using (summary_id)
