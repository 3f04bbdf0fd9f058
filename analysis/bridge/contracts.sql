-- The cards of declarer's side, as a mask with 16 bits for each suit.
CREATE MACRO stored.side_cards(holders, declarer) AS
    if(declarer IN ('E', 'W'), holders[1], stored.pack() & ~holders[1]);

CREATE MACRO stored.rank_count(cards, rank) AS
    bit_count(cards & ('0x0001000100010001'::UBIGINT << rank))::INTEGER;
CREATE MACRO stored.suit_count(cards, suit) AS
    bit_count((cards >> (16 * suit)::UBIGINT) & 8191)::INTEGER;

CREATE VIEW contracts AS
WITH bid AS (
    SELECT *, stored.seat_no(declarer) AS place, stored.side_cards(holders, declarer) AS cards,
        contract[1]::INTEGER AS level, rtrim(contract[2:], 'X') AS strain
    FROM stored.rows WHERE contract <> 'Pass' AND declarer IS NOT NULL
)
SELECT board, table_no::INTEGER AS table_no,
    stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, bid.robot, bid.opponent) AS opponent,
    contract, level, strain, contract LIKE '%X' AS doubled, contract LIKE '%XX' AS redoubled,
    CASE WHEN level >= 6 THEN 'slam' WHEN stored.is_game(contract) THEN 'game' ELSE 'partscore' END
        AS zone,
    declarer, stored.is_vulnerable(bid.vulnerable, declarer) AS vulnerable,
    stored.tricks(bid.tricks) AS tricks, stored.tricks(bid.tricks) - 6 - level AS overtricks,
    stored.tricks(bid.tricks) >= 6 + level AS made, scores[place + 1] AS score,
    4 * stored.rank_count(cards, 12) + 3 * stored.rank_count(cards, 11)
        + 2 * stored.rank_count(cards, 10) + stored.rank_count(cards, 9) AS hcp,
    CASE WHEN strain = 'NT' THEN greatest(
        stored.suit_count(cards, 0), stored.suit_count(cards, 1), stored.suit_count(cards, 2),
        stored.suit_count(cards, 3)
    ) ELSE stored.suit_count(cards, instr('CDHS', strain) - 1) END AS fit
FROM bid;

-- Each table twice: once for each side.
CREATE VIEW against_par AS
WITH solved AS (
    SELECT own.* EXCLUDE (tricks, scores), par.ns_score AS ns_par, par.contracts,
        CASE rtrim(contract[2:], 'X')
            WHEN 'C' THEN par.tricks.C WHEN 'D' THEN par.tricks.D WHEN 'H' THEN par.tricks.H
            WHEN 'S' THEN par.tricks.S ELSE par.tricks.NT
        END[stored.seat_no(declarer) + 1] AS tricks
    FROM stored.rows own JOIN stored.par par USING (board)
    WHERE contract = 'Pass' OR contract IS NOT NULL AND declarer IS NOT NULL
), scored AS (
    SELECT solved.*, coalesce(worth.score, 0)::INT * if(declarer IN ('E', 'W'), -1, 1) AS ns_score
    FROM solved LEFT JOIN stored_scores worth ON worth.contract = solved.contract
        AND worth.tricks = solved.tricks
        AND worth.vulnerable = coalesce(stored.is_vulnerable(solved.vulnerable, declarer)::INT, 0)
)
SELECT board, table_no::INTEGER AS table_no, side, if(place = 0, north, east) AS robot,
    if(place = 0, east, north) AS opponent, contract, declarer, tricks,
    sign * ns_score AS score, sign * ns_par AS par, contracts AS par_contracts,
    imps(sign * (ns_score - ns_par)) AS imps
FROM scored, (VALUES ('NS', 0, 1), ('EW', 1, -1)) sides(side, place, sign);
