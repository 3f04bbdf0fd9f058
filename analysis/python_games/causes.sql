-- Each hand counts towards the kind of move at which its two tables first differ. A hand that only
-- one of them went on to play counts towards the length of the game.
CREATE VIEW stored.causes AS
SELECT board, robot, opponent, sum(stored.share(table_no, scores)) / stored.shares_in_one() AS margin,
    coalesce(cause, 'length of the game') AS cause
FROM (SELECT *, (table_no - 1) % stored.mirror() + 1 AS pair FROM stored.rows) LEFT JOIN (
    SELECT board, robot, opponent, table_no AS pair, hand, coalesce(
        ['bidding', 'play', 'passing', 'declaring'][stored.kind(moves[move]) + 1], 'score so far'
    ) AS cause
    FROM stored.compared
) USING (board, robot, opponent, pair, hand)
WHERE scores IS NOT NULL
GROUP BY board, robot, opponent, coalesce(cause, 'length of the game');
