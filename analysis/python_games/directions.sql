-- How much a call undertakes: nothing for a pass, its value for a number, and else just something.
CREATE MACRO stored.height(call) AS
    if(lower(call) = 'pass' OR stored.declines(call), -1, coalesce(try_cast(call AS INTEGER), 0));

-- A hand that the two tables began alike, by the first move at which they differ.
CREATE VIEW stored.directions AS
WITH hands AS (
    SELECT board, robot, opponent, table_no, hand, stored.kind(moves[move]) AS kind,
        stored.action(moves[move]) AS here, stored.action(others[move]) AS there,
        1 - 2 * stored.side(table_no, stored.source(moves[move])) AS mover,
        (stored.share(table_no, scores) + stored.share(table_no + stored.mirror(), mirror_scores))
            / stored.shares_in_one() AS margin
    FROM stored.compared WHERE moves[move] IS NOT NULL AND others[move] IS NOT NULL
)
SELECT board, robot, opponent, table_no, hand, margin,
    ['bidding', 'play', 'passing', 'declaring'][kind + 1] AS cause,
    if(kind IN (0, 3), mover * sign(stored.height(here) - stored.height(there)), 0) AS bolder,
    bolder AS owner
FROM hands;
