-- A board has one cause: the first of these that fits.
CREATE VIEW stored.causes AS
WITH tables AS (
    SELECT board, robot, opponent, table_no, play, holders,
        -- From the dealer, since an imported second table may be turned by a seat.
        (instr('NESW', own.declarer) - instr('NESW', dealer) + 4) % 4 AS declarer,
        replace(contract, 'X', '') AS bid, contract LIKE '%X' AS doubled, contract,
        own.declarer IN ('N', 'S') AS by_ns,
        tricks >= 6 + try_cast(contract[1] AS INTEGER) AS made,
        CASE WHEN contract[1] IN ('6', '7') THEN contract[1]::INTEGER
            ELSE stored.is_game(contract)::INTEGER END AS zone
    FROM stored.rows own
), boards AS (
    SELECT board, robot, opponent, a, b, if(a.zone > b.zone, a, b) AS higher,
        list_position(list_transform(
            list_zip(a.play::INTEGER[], b.play::INTEGER[]), lambda pair: pair[1] <> pair[2]
        ), true) AS parting
    FROM tables a JOIN tables b USING (board, robot, opponent)
    WHERE a.table_no = 1 AND b.table_no = 2
)
SELECT board, robot, opponent, margin, CASE
    WHEN a.contract = b.contract AND a.declarer = b.declarer THEN CASE
        -- Codes from 64 fill up an imported play that stops early.
        WHEN parting IS NULL OR greatest(a.play[parting], b.play[parting]) >= 64 THEN 'play'
        WHEN parting = 1 THEN 'opening lead'
        WHEN (a.holders[1] >> a.play[parting]::UBIGINT & 1 = 0) = a.by_ns THEN 'declarer play'
        ELSE 'defence' END
    WHEN a.doubled <> b.doubled OR a.bid = b.bid AND a.contract <> b.contract THEN 'doubles'
    WHEN a.zone <> b.zone THEN
        if(higher.zone > 1, 'slam', 'game') || if(higher.made, ' missed', ' overbid')
    WHEN a.zone = 0 THEN 'partscore battle'
    WHEN a.zone > 0 THEN 'choice of contract'
    ELSE 'unknown' END AS cause
FROM stored.margins LEFT JOIN boards USING (board, robot, opponent);
