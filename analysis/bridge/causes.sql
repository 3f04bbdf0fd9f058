CREATE MACRO stored.contract_at(dealer, declarer, contract, tricks) AS {
    contract: contract,
    -- From the dealer, since an imported second table may be turned by a seat.
    declarer: (instr('NESW', declarer) - instr('NESW', dealer) + 4) % 4,
    bid: replace(contract, 'X', ''), doubled: contract LIKE '%X', by_ns: declarer IN ('N', 'S'),
    made: tricks >= 6 + try_cast(contract[1] AS INTEGER),
    zone: CASE WHEN contract[1] IN ('6', '7') THEN contract[1]::INTEGER
        ELSE stored.is_game(contract)::INTEGER END
};

-- A board has one cause: the first of these that fits.
CREATE VIEW stored.compared AS
WITH tables AS NOT MATERIALIZED (
    SELECT board, robot, opponent, margin, holders, play, mirror_play,
        stored.contract_at(dealer, declarer, contract, tricks) AS a,
        stored.contract_at(mirror_dealer, mirror_declarer, mirror_contract, mirror_tricks) AS b,
        if(contract = mirror_contract, stored.first_difference(play, mirror_play), NULL) AS parting
    FROM stored.mirrored WHERE table_no = 1
), boards AS NOT MATERIALIZED (
    SELECT board, robot, opponent, margin, a, b, CASE
        WHEN a.contract = b.contract AND a.declarer = b.declarer THEN CASE
            -- Codes of 64 and above pad an imported play that stops early.
            WHEN parting IS NULL OR greatest(play[parting], mirror_play[parting]) >= 64 THEN 'play'
            WHEN parting = 1 THEN 'opening lead'
            WHEN (holders[1] >> play[parting]::UBIGINT & 1 = 0) = a.by_ns THEN 'declarer play'
            ELSE 'defence' END
        WHEN a.doubled <> b.doubled OR a.bid = b.bid AND a.contract <> b.contract THEN 'doubles'
        WHEN a.zone <> b.zone THEN
            if(higher.zone > 1, 'slam', 'game') || if(higher.made, ' missed', ' overbid')
        WHEN a.zone = 0 THEN 'partscore battle'
        WHEN a.zone > 0 THEN 'choice of contract' END AS cause
    FROM (SELECT *, if(a.zone > b.zone, a, b) AS higher FROM tables)
)
-- The usual case avoids the join, so that filters can be pushed down to the file scan.
SELECT board, robot, opponent, margin::DOUBLE AS margin, coalesce(cause, 'unknown') AS cause, a, b
FROM boards WHERE stored.has_own_margins() AND margin IS NOT NULL
UNION ALL
SELECT board, robot, opponent, margins.margin, coalesce(cause, 'unknown'), a, b
FROM stored.margins LEFT JOIN boards USING (board, robot, opponent)
WHERE NOT stored.has_own_margins();

CREATE VIEW stored.causes AS SELECT * EXCLUDE (a, b) FROM stored.compared;
