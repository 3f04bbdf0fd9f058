-- An event is a 16-bit word, which core/python_games/events.pxd explains. Kinds 0 to 3 are moves.
CREATE MACRO stored.kind(event) AS event >> 13;
CREATE MACRO stored.source(event) AS (event >> 10 & 7)::INTEGER;
CREATE MACRO stored.goal(event) AS (event >> 7 & 7)::INTEGER;
CREATE MACRO stored.phase(event) AS ['call', 'play', 'pass', 'declare'][stored.kind(event) + 1];
CREATE MACRO stored.action(event) AS
    if(stored.kind(event) IN (0, 3), stored.call(event & 63), stored.card(event & 63));
CREATE MACRO stored.moves(events) AS list_filter(events, lambda event: stored.kind(event) < 4);
CREATE MACRO stored.actions_of(events, kinds) AS list_transform(
    list_filter(events, lambda each: list_contains(kinds, stored.kind(each))),
    lambda each: stored.action(each)
);

-- For each card that left the stock before the first move, where it went.
CREATE MACRO stored.first_deal(events) AS flatten(list_transform(
    list_filter(
        events[:coalesce(list_position(events, stored.moves(events)[1]), 999) - 1],
        lambda event: stored.kind(event) = 4 AND stored.source(event) = 4
    ),
    lambda event: repeat([stored.goal(event)], if(event & 64 > 0, event & 63, 1))
));

CREATE VIEW results AS
SELECT board, table_no::INTEGER AS table_no, hand::INTEGER AS hand, north, east, south, west, dealer,
    list_transform(range(stored.seats()), lambda seat: list_transform(
        list_reverse_sort(list_filter(shuffle::UTINYINT[], lambda code, place: dealt[place] = seat)),
        lambda code: stored.card(code)
    )) AS hands,
    list_filter(stored.actions_of(events, [0, 3]), lambda call: NOT stored.declines(call)) AS auction,
    stored.actions_of(events, [2]) AS passed, stored.actions_of(events, [1]) AS play, trumps,
    list_transform(range(stored.seats()), lambda seat: len(list_filter(
        events, lambda event: stored.kind(event) = 1 AND stored.goal(event) = seat
    ))::INTEGER) AS tricks,
    (scores::INTEGER[])[:stored.seats()] AS scores, robot, opponent
FROM (SELECT *, stored.first_deal(events) AS dealt FROM stored.rows);

CREATE VIEW stored.match_details AS
SELECT robot, opponent, '' AS figure, 0 AS value FROM stored.rows WHERE false;
