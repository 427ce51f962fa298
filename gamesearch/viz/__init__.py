"""Trees, boards, charts and widgets."""

from .boards import draw_board
from .charts import measure_depths, plot_costs, plot_effort, plot_lines
from .mcts_stepper import step_mcts
from .panel import explore
from .play import play_against
from .results import plot_heat_map, plot_move_times, replay
from .search_stepper import step_search, type_a_tree
from .style import panels, projector
from .text import show_source, show_table
from .trees import draw_tree

__all__ = [
    "draw_board",
    "draw_tree",
    "explore",
    "measure_depths",
    "panels",
    "play_against",
    "plot_costs",
    "plot_effort",
    "plot_heat_map",
    "plot_lines",
    "plot_move_times",
    "projector",
    "replay",
    "show_source",
    "show_table",
    "step_mcts",
    "step_search",
    "type_a_tree",
]
