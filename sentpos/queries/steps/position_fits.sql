-- The moments of the cells at each place of the axis.
from moments('position_cells')
