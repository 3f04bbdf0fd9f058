-- Each side's cards in each hand, as the two robots bid and scored with them. Where both bid nil,
-- their partners' tricks make no difference to whose contract it was.
CREATE VIEW stored.directions AS
WITH sides AS (
    SELECT board, robot, opponent, table_no, hand, 1 - 2 * side AS sign,
        scores[side + 1] - mirror_scores[side + 1] AS lead,
        stored.height(stored.side_bids(auction, dealer, side)) AS here,
        stored.height(stored.side_bids(mirror_auction, dealer, side)) AS there
    FROM stored.mirrored, (VALUES (0), (1)) sides(side)
), compared AS (
    SELECT *, stored.kind_of_bid(greatest(here, there)) AS cause,
        sign * if(greatest(here, there) >= 100, sign(here // 100 - there // 100), sign(here - there))
            AS bolder
    FROM sides
)
SELECT board, robot, opponent, table_no, hand, cause, bolder, sign * lead AS margin,
    if(stored.kind_of_bid(here) = stored.kind_of_bid(there), 0, bolder) AS owner
FROM compared;
