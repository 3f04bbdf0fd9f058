"""Bridge's own analysis: its views, PBN and LIN files, and double-dummy solving."""

from pathlib import Path

from trickwise.core.game import GameAnalysis

ANALYSIS = GameAnalysis(
    Path(__file__).parent,
    add_views=f"{__name__}.views:add_views",
    exports={"pbn": f"{__name__}.exporting:to_pbn", "lin": f"{__name__}.exporting:to_lin"},
    sides=f"{__name__}.records:sides_at",
    solve=f"{__name__}.solving:solve_folder",
)
