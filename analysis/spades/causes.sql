-- Each side's score in each hand counts towards what that side bid.
CREATE VIEW stored.causes AS
WITH sides AS (
    SELECT board, robot, opponent,
        scores[side + 1] * (1 - 2 * stored.side(table_no, side)) AS margin,
        list_filter(
            list_filter(auction, lambda call: call <> 'Look'),
            lambda call, turn: (instr('NESW', dealer) - 1 + turn) % 2 = side
        ) AS bids
    FROM stored.decoded, (VALUES (0), (1)) sides(side)
), totals AS (
    SELECT *, list_sum(list_transform(bids, lambda bid: try_cast(bid AS INTEGER))) AS tricks FROM sides
)
SELECT board, robot, opponent, margin, CASE
    WHEN 'Blind Nil' IN bids THEN 'blind nil'
    WHEN 'Nil' IN bids THEN 'nil'
    WHEN tricks <= 4 THEN 'bid 2 to 4'
    WHEN tricks <= 7 THEN 'bid 5 to 7'
    ELSE 'bid 8 or more' END AS cause
FROM totals;
