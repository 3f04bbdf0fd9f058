-- A card that is passed goes to partner, two seats on, which flips its holder's high bit.
CREATE OR REPLACE MACRO stored.holders_after(holders, actions) AS [
    holders[1],
    xor(holders[2], list_reduce(
        list_transform(actions, lambda move: (move // 64 = 1)::UBIGINT << move % 64),
        lambda passed, card: xor(passed, card), 0::UBIGINT
    ))
];

CREATE VIEW results AS
SELECT board, table_no, hand, north, east, south, west, dealer, hands,
    list_filter(auction, lambda call: call <> 'Look') AS auction,
    list_transform(
        list_filter(opening, lambda code: code >= 64), lambda code: stored.card(code - 64)
    ) AS passed,
    play,
    if(scores IS NULL, NULL, [tricks_n, tricks_e, tricks_s, tricks_w]::INTEGER[]) AS tricks,
    scores,
    if(scores IS NULL, NULL, [bags_ns, bags_ew, bags_ns, bags_ew]::INTEGER[]) AS bags,
    robot, opponent
FROM stored.decoded;

CREATE VIEW games AS
SELECT board, table_no::INTEGER AS table_no, north AS ns, east AS ew,
    count(*) AS hands_played,
    if(max(winner) IS NULL, NULL, sum(scores[1]))::INTEGER AS ns_score,
    if(max(winner) IS NULL, NULL, sum(scores[2]))::INTEGER AS ew_score,
    CASE max(winner) WHEN 'NS' THEN north WHEN 'EW' THEN east END AS winner, robot, opponent
FROM stored.rows
GROUP BY board, table_no, north, east, robot, opponent;

CREATE VIEW stored.match_details AS
WITH seatings AS (
    SELECT north, east, count_if(winner = 'NS') AS ns_wins, count_if(winner = 'EW') AS ew_wins
    FROM stored.rows
    GROUP BY north, east
)
SELECT robot, opponent, 'games_won' AS figure, coalesce(sum(wins), 0)::BIGINT AS value
FROM (
    SELECT north AS robot, east AS opponent, ns_wins AS wins FROM seatings
    UNION ALL
    SELECT east, north, ew_wins FROM seatings
)
GROUP BY robot, opponent;
