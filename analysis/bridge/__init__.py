"""Bridge's own analysis: its views, and PBN and LIN files."""

from pathlib import Path

from trickwise.core.game import GameAnalysis

ANALYSIS = GameAnalysis(
    Path(__file__).parent,
    add_views=f"{__name__}.views:add_views",
    exports={"pbn": f"{__name__}.exporting:to_pbn", "lin": f"{__name__}.exporting:to_lin"},
    sides=f"{__name__}.records:sides_at",
)
