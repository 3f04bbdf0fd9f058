-- Where the contracts differ, the higher is its declarer's, who was the bolder.
CREATE VIEW stored.directions AS
SELECT *, 1 AS hand, owner AS bolder FROM (
    SELECT board, robot, opponent, table_no, coalesce(cause, 'passed out') AS cause, margin, CASE
        WHEN cause IS NULL OR cause LIKE '% play' THEN 0
        WHEN is_higher THEN 1 - 2 * stored.side(table_no, stored.seat_no(declarer))
        ELSE 2 * stored.side(table_no, stored.seat_no(mirror_declarer)) - 1 END AS owner
    FROM stored.compared
)
WHERE cause <> 'passed out';
