CREATE VIEW contracts AS
WITH named AS (
    SELECT *, stored.seat_no(declarer) AS place FROM stored.rows WHERE declarer IS NOT NULL
)
SELECT board, table_no::INTEGER AS table_no,
    stored.by_seat(place, north, east, south, west) AS robot,
    stored.rival(place, north, east, south, west, named.robot, named.opponent) AS opponent,
    contract, split_part(contract, ' ', 1) AS game, contract LIKE '%Tout' AS tout, declarer,
    partner, declarer_points::INTEGER AS points, scores[place + 1] > 0 AS made,
    scores[place + 1] AS score
FROM named;
