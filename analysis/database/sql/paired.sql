-- The first two robots each met a third on the same boards. Their margin is the difference.
CREATE VIEW stored.paired_margins AS
SELECT board, stored.paired(1) AS robot, stored.paired(2) AS opponent,
    sum(if(margins.robot = stored.paired(1), margin, 0 - margin)) AS margin
FROM stored.margins margins
GROUP BY board
HAVING count(*) = 2;

CREATE VIEW stored.clean_paired_margins AS
FROM stored.paired_margins ANTI JOIN stored.faulted USING (board);

-- Identical tables of the two pairings have equal hashes, which cancel out in the XOR.
CREATE VIEW stored.paired_differences AS
SELECT robot, opponent, count(*) AS differed
FROM stored.paired_margins SEMI JOIN (
    SELECT board FROM (
        SELECT board, hash(table_no, hand, *COLUMNS('^(auction|play|events)$')) AS moves
        FROM stored.rows
    ) GROUP BY board HAVING bit_xor(moves) <> 0
) USING (board)
GROUP BY ALL;
