-- Matchpoints and cross-IMPs: each table's score is set against every other table's on that board.
-- `stored.worth` comes from the core. A board with a fault keeps the forfeit that was stored.
CREATE OR REPLACE VIEW stored.margins AS
WITH tables AS MATERIALIZED (
    SELECT board, robot, opponent, table_no, scores[1] AS score, margin FROM stored.rows
), field AS (
    SELECT board, score, count(*) AS times FROM tables WHERE score IS NOT NULL GROUP BY ALL
), worths AS (
    SELECT board, own.score,
        sum(other.times * stored.worth(own.score - other.score)) / (sum(other.times) - 1) AS worth
    FROM field own JOIN field other USING (board)
    GROUP BY board, own.score
)
SELECT board, robot, opponent,
    if(count(score) = 2, sum(if(table_no = 1, worth, 0 - worth)) / 2, max(margin))::DOUBLE AS margin
FROM tables LEFT JOIN worths USING (board, score)
GROUP BY board, robot, opponent
HAVING count(tables.margin) > 0;
