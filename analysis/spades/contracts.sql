-- Each side's bid in each hand.
CREATE VIEW contracts AS
WITH sides AS (
    SELECT *, list_transform([place, place + 2], lambda seat: {
        bid: auction[(seat - stored.seat_no(dealer) + 3) % 4 + 1], tricks: tricks[seat + 1]
    }) AS pair
    FROM results, (VALUES ('NS', 0), ('EW', 1)) sides(side, place)
    WHERE len(auction) = 4
), totals AS (
    SELECT *, list_filter(pair, lambda seat: seat.bid LIKE '%Nil') AS nil_bidders,
        list_sum(list_transform(pair, lambda seat: coalesce(try_cast(seat.bid AS INT), 0))) AS bid,
        list_sum(list_transform(pair, lambda seat:
            seat.tricks * (stored.rule_nil_tricks_help() OR seat.bid NOT LIKE '%Nil')::INTEGER
        )) AS counted
    FROM sides
)
SELECT board, table_no, hand, side, if(place = 0, north, east) AS robot,
    if(place = 0, east, north) AS opponent, bid::INTEGER AS bid, counted::INTEGER AS tricks,
    if(bid > 0, counted >= bid, pair[1].tricks + pair[2].tricks = 0) AS made,
    len(nil_bidders)::INTEGER AS nils,
    if(scores IS NULL, NULL, len(list_filter(nil_bidders, lambda seat: seat.tricks = 0)))::INTEGER
        AS nils_made,
    scores[place + 1] AS score
FROM totals;

-- Half the difference in games won: a tie counts half, and a fault loses both games.
CREATE VIEW stored.win_margins AS
SELECT board, robot, opponent, if(
    count(fault_kind) > 0, sign(max(margin)) / 2,
    sum(CASE winner WHEN 'NS' THEN 1 WHEN 'EW' THEN -1 ELSE 0 END * if(table_no = 1, 1, -1)) / 4
) AS margin
FROM stored.rows WHERE winner IS NOT NULL OR margin IS NOT NULL OR fault_kind IS NOT NULL
GROUP BY ALL
HAVING count(rows.margin) > 0;

CREATE VIEW win_rates AS
SELECT robot, opponent, 2 * boards AS games, 0.5 + mean AS win_rate,
    if(low < -0.5, 0, 0.5 + low) AS low, if(high > 0.5, 1, 0.5 + high) AS high
FROM stored.matches_in('stored.win_margins');

-- Against the whole field. A robot's pairings share their deals, so each board counts once.
CREATE VIEW stored.overall_win_rates AS
WITH boards AS (
    SELECT robot, board, 2 * count(*) AS games, 0.5 + avg(margin) AS rate FROM (
        FROM stored.win_margins
        UNION ALL SELECT board, opponent, robot, 0 - margin FROM stored.win_margins
    )
    GROUP BY ALL
), rates AS (
    SELECT robot, sum(games)::BIGINT AS games, avg(rate) AS win_rate,
        stored.t95(count(*) - 1) * stddev(rate) / sqrt(count(*)) AS reach
    FROM boards GROUP BY robot
)
SELECT robot, games, win_rate, if(reach > win_rate, 0, win_rate - reach) AS low,
    if(reach > 1 - win_rate, 1, win_rate + reach) AS high
FROM rates;
