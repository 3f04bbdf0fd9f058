-- Each seat's two tables give an eighth of their difference. If the contracts differ, it counts
-- towards the bidding of the higher.
CREATE VIEW stored.causes AS
WITH tables AS (
    SELECT board, robot, opponent, table_no, contract, declarer,
        scores[(table_no - 1) % 4 + 1] AS alone,
        split_part(contract, ' ', 1) || if(contract LIKE '%Tout', ' Tout', '') AS game,
        list_max(auction) AS highest
    FROM stored.rows
)
SELECT board, robot, opponent, (a.alone - b.alone) / 8 AS margin,
    if(a.highest > b.highest, a.game, b.game) || if(
        (a.contract, a.declarer) IS NOT DISTINCT FROM (b.contract, b.declarer), ' play', ' bidding'
    ) AS cause
FROM tables a JOIN tables b USING (board, robot, opponent)
WHERE b.table_no = a.table_no + 4;
